"""Paths, which name a setting at any depth: `length`, or `phases.2.showings`. Parts count from 1."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Hints, Settings

Values = Mapping[str, Any]  # settings as JSON holds them
Rewrite = Callable[[str, Hints, Any], Any]  # (path, the setting's hints, its value) -> a new value


class Located(NamedTuple):
    """One setting, among the settings that hold it."""

    path: str
    owner: Settings
    name: str
    places: tuple[str, ...]  # the parts that it lies in, such as “Phase 1 (Training)”

    @property
    def value(self) -> Any:
        return getattr(self.owner, self.name)

    @property
    def hints(self) -> Hints:
        return self.owner.hints(self.name)

    @property
    def title(self) -> str:
        return self.owner.title_of(self.name)

    @property
    def full_title(self) -> str:
        return ", ".join([*self.places, self.title])


def locate(settings: Settings, path: str) -> Located:
    *steps, name = path.split(".")
    owner, places = settings, list[str]()
    for parts, number in zip(steps[::2], [*steps[1::2], ""], strict=False):
        if parts not in type(owner).model_fields or not owner.parts_of(parts):
            raise PuzzleboxError(f"There is no setting called {path}.")
        count = len(getattr(owner, parts))
        if number not in map(str, range(1, count + 1)):
            raise PuzzleboxError(f"There is no setting called {path}: {parts} has {count} parts.")
        places.append(owner.part_title(parts, int(number)))
        owner = getattr(owner, parts)[int(number) - 1]
    if name not in type(owner).model_fields:
        raise PuzzleboxError(f"There is no setting called {path}.")
    return Located(path, owner, name, tuple(places))


def each_setting(
    settings: Settings, prefix: str = "", places: tuple[str, ...] = ()
) -> Iterator[Located]:
    """Those in use, at every depth. A row of parts comes before the settings of its parts."""
    for name in settings.in_use():
        yield Located(prefix + name, settings, name, places)
        for number, part in enumerate(
            getattr(settings, name) if settings.parts_of(name) else (), 1
        ):
            place = settings.part_title(name, number)
            yield from each_setting(part, f"{prefix}{name}.{number}.", (*places, place))


def value_at(values: Values, path: str) -> Any:
    found: Any = values
    for step in path.split("."):
        found = found[int(step) - 1] if step.isdigit() else found[step]
    return found


def with_value_at(values: Values, path: str, value: Any) -> dict[str, Any]:
    """A copy. The path must be one that `locate` accepts."""
    name, _, rest = path.partition(".")
    if rest:
        number, _, inner = rest.partition(".")
        parts = list(values[name])
        parts[int(number) - 1] = with_value_at(parts[int(number) - 1], inner, value)
        value = parts
    return {**values, name: value}


def rewritten(cls: type[Settings], path: str, value: Any, rewrite: Rewrite) -> Any:
    """The value of the setting at `path` within `cls`, with every setting inside it rewritten."""
    *steps, name = path.split(".")
    owner = cls
    for parts in steps[::2]:
        owner = owner.parts_of(parts) or owner
    if not owner.parts_of(name):
        return rewrite(path, owner.hints(name), value)
    return [
        {
            inner: rewritten(cls, f"{path}.{number}.{inner}", one, rewrite)
            for inner, one in part.items()
        }
        for number, part in enumerate(value, 1)
    ]
