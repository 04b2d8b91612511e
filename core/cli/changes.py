"""The option --set, which changes a design or crosses a setting."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from puzzlebox.core.design.design import OWN_SETTINGS, Design
from puzzlebox.core.design.paths import Located
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.responding import Responding


def adjusted(
    design: Design, changes: Sequence[str], values: Mapping[str, Any], sets: Collection[str] = ()
) -> Design:
    """`values` are those of options with names of their own. `sets` are the study's stimulus sets."""
    for change in changes:
        name, equals, text = change.partition("=")
        path = name.strip().replace("-", "_")
        known = [*design.definition.settings.model_fields, *Responding.model_fields, *OWN_SETTINGS]
        known.remove("edition")
        if not equals or path.partition(".")[0] not in known:
            raise PuzzleboxError(
                f"--set {change}: write NAME=VALUE, with one of {', '.join(known)}."
            )
        if path in OWN_SETTINGS:
            design = design.with_value(path, text)
        else:
            design = design.with_levels(path, _levels(design.locate(path), text, sets))
    for name, value in values.items():
        if value is not None:
            design = design.with_value(name, value)
    return design


def _levels(setting: Located, text: str, sets: Collection[str]) -> list[Any]:
    """Commas part levels, except in a text or in the name of a set."""
    if isinstance(setting.value, tuple):
        try:
            return [json.loads(text)]
        except (ValueError, RecursionError):
            what = "objects" if setting.owner.parts_of(setting.name) else "names"
            raise PuzzleboxError(f"--set {setting.path} takes a JSON list of {what}.") from None
    is_listed = "choices" in setting.hints or ("source" in setting.hints and text not in sets)
    if isinstance(setting.value, str) and not is_listed:
        return [text]
    if not is_listed and re.search(r",0\d", text):
        raise PuzzleboxError(
            f"--set {setting.path}={text}: commas part levels, so write numbers without them."
        )
    return [level.strip() for level in text.split(",")]
