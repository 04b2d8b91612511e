"""Add, move and remove parts, such as phases. Factors and controls follow the parts that they name."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.paths import value_at

T = TypeVar("T")
Part = int | Mapping[str, Any]  # one that there is, by its number from 1; or a new one's settings


def rearranged(design: Design, path: str, parts: Sequence[Part]) -> Design:
    """With these parts in the row at `path`. What was varied in a part that is gone goes with it."""
    old = value_at(design.settings, path)
    numbers = {str(part): str(n) for n, part in enumerate(parts, 1) if isinstance(part, int)}

    def moved(by_path: Mapping[str, T]) -> dict[str, T]:
        kept = {}
        for inner, value in by_path.items():
            number, _, rest = inner.removeprefix(f"{path}.").partition(".")
            if not inner.startswith(f"{path}."):
                kept[inner] = value
            elif number in numbers:
                kept[f"{path}.{numbers[number]}.{rest}"] = value
        return kept

    row = [old[part - 1] if isinstance(part, int) else part for part in parts]
    plain = design.changed(factors={}, level_names={}, factor_names={}, controls=()).with_value(
        path, row
    )
    controls = [
        control if path in control.changes else control.changed(changes=moved(control.changes))
        for control in design.controls_for(plain)
    ]
    return plain.changed(
        factors=moved(design.factors),
        level_names=moved(design.level_names),
        factor_names=moved(design.factor_names),
        controls=[control for control in controls if control.changes],
    )
