"""What a panel can show. Each names its data, and so can be drawn again when there are more."""

from typing import Literal

from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.models.base.settings import Settings, setting

BUILT = "built"
ARRANGEMENTS = {"columns": "Inputs above", "rows": "Inputs at the left"}


class ChartSource(Settings):
    """A named view of some runs, or a chart from the builder."""

    kind: Literal["chart"] = "chart"
    view: str = BUILT
    chart: ChartSpec | None = None
    runs: tuple[int, ...] = ()
    conditions: tuple[str, ...] = ()  # none stands for all
    published: bool = False


class TaskSource(Settings):
    kind: Literal["task"] = "task"
    task_set: str
    task: str
    left_out: tuple[int, ...] = ()  # pairs, by their places
    arrangement: str = setting("columns", "Arrangement", choices=ARRANGEMENTS)
    hides_answer: bool = setting(False, "A question mark for the test's output")


class AttemptSource(Settings):
    """An ARC task as it was given, with the subject's answer."""

    kind: Literal["attempt"] = "attempt"
    run: int
    trial: int
    left_out: tuple[int, ...] = ()
    arrangement: str = setting("columns", "Arrangement", choices=ARRANGEMENTS)
    reply_lines: int = setting(0, "Lines of the reply", limits=(0, 200), zero="None")


class ConversationSource(Settings):
    """The turns that lead up to a trial's reply and its feedback."""

    kind: Literal["conversation"] = "conversation"
    run: int
    trial: int
    turns: int = setting(7, "Last turns", limits=(1, 60))
    lines: int = setting(8, "Most lines in a turn", limits=(1, 200))
    with_instructions: bool = setting(True, "Begin with the instructions")


class PictureSource(Settings):
    kind: Literal["picture"] = "picture"
    sha256: str
    name: str


class StimuliSource(Settings):
    """Some of a set's pictures, as the set now stands."""

    kind: Literal["stimuli"] = "stimuli"
    set_id: int
    tags: tuple[str, ...] = ()  # each has a row of its own. With none, the set is one group
    count: int = setting(6, "Most pictures of a kind", limits=(1, 60))
    across: int = setting(0, "Pictures in a row", limits=(0, 30), zero="Automatic")
    with_names: bool = setting(False, "Print their names")


class ProcedureSource(Settings):
    """Of the design as a run was given it, or else of an experiment as it now stands."""

    kind: Literal["procedure"] = "procedure"
    run: int = 0
    experiment: int = 0
    condition: str = ""  # none stands for the first
    session: int = setting(1, "Stimuli of session", limits=(1, 10_000))
    examples: int = setting(4, "Trials of each phase", limits=(1, 8))
    lines: int = setting(12, "Most lines in a prompt", limits=(1, 200))
    with_instructions: bool = setting(True, "Begin with the instructions")


Source = (
    ChartSource
    | TaskSource
    | AttemptSource
    | ConversationSource
    | PictureSource
    | StimuliSource
    | ProcedureSource
)
