"""How files with the same headings were imported before, on this computer."""

import json
from collections.abc import Sequence

from puzzlebox.core.imports.interview import Answers
from puzzlebox.gui.common import theme

KEY = "imports"
MOST = 100
OF_ONE_FILE = ("sheet", "encoding", "separator", "heading-row", "worked-example")


def _all() -> dict[str, dict[str, str]]:
    return dict(json.loads(str(theme.preferences().value(KEY, "{}"))))


def _key(headings: Sequence[str]) -> str:
    return " ".join(sorted(headings))


def recall(headings: Sequence[str]) -> dict[str, str]:
    return _all().get(_key(headings), {})


def remember(headings: Sequence[str], answers: Answers) -> None:
    kept = {key: value for key, value in answers.items() if key not in OF_ONE_FILE}
    others = [entry for entry in _all().items() if entry[0] != _key(headings)]
    own = [(_key(headings), kept)] if kept and headings else []
    theme.preferences().setValue(KEY, json.dumps(dict([*others[-MOST:], *own])))
