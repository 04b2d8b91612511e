from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import get_args

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import lab
from support.strategies import grids, tasks

from puzzlebox.core.project import arc_tasks, task_sets
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.stimuli.arc import edits, task_edits
from puzzlebox.core.stimuli.arc.drawing import Drawing, Pen, Tool
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.models.base.errors import PuzzleboxError

cells = st.tuples(st.integers(-2, 9), st.integers(-2, 9))
strokes = st.tuples(
    st.sampled_from(get_args(Tool)), st.integers(0, 9), st.lists(cells, min_size=1, max_size=4)
)
COMMANDS = [
    Drawing.clear, Drawing.crop, Drawing.put_down, Drawing.cancel, Drawing.select_all,
    Drawing.stamp, Drawing.recolour, lambda d: d.select_touching((1, 1)),
    lambda d: d.paste(((1, 0, 2) * 4,) * 3), lambda d: d.nudge(2, 2),
    lambda d: d.paste(d.copy()), lambda d: d.nudge(1, -1), lambda d: d.resize(3, 7),
    lambda d: d.transform(edits.rotated, "Rotate"), lambda d: d.swap_colours(0, 4),
]  # fmt: skip
REARRANGE = [
    task_edits.duplicate_pair, task_edits.delete_pair, partial(task_edits.move_pair, step=1),
    partial(task_edits.move_pair, step=-1), lambda task, _: task_edits.add_pair(task, True),
]  # fmt: skip


def stroke(drawing, tool, colour, path):
    drawing.pen.take(tool)
    drawing.pen.colour = colour
    drawing.press(path[0])
    for cell in path[1:]:
        drawing.drag(cell)
    drawing.release()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(tasks, st.lists(strokes | st.sampled_from(COMMANDS + REARRANGE), max_size=12))
def test_undoing_everything_restores_the_start_and_redoing_the_end(project, task, actions):
    project.query("pragma synchronous = off")
    [task_id] = arc_tasks.add_tasks(
        Editor(project), task_sets.own_set(Editor(project), "Mine"), [task]
    )
    editor, entry = Editor(project), arc_tasks.find_entry(project, task_id)
    saved = partial(arc_tasks.load_task, project, entry)
    start = saved()
    drawing = Drawing(
        Pen(),
        lambda grid, _: arc_tasks.save_task(
            editor, task_id, task_edits.with_grid(saved(), 0, "input", grid)
        ),
    )
    for action in actions:
        drawing.load(saved().pairs[0].input)
        steps = len(editor.done)
        if isinstance(action, tuple):
            stroke(drawing, *action)
            assert len(editor.done) <= steps + 1
        elif action in COMMANDS:
            action(drawing)
        else:
            with suppress(PuzzleboxError):  # the last pair of its kind stays
                arc_tasks.save_task(editor, task_id, action(saved(), 0)[0])
    end = saved()
    while editor.done:
        editor.undo()
    assert saved() == start
    while editor.undone:
        editor.redo()
    assert saved() == end


@given(cells, cells)
def test_a_line_has_no_gaps(start, end):
    line = edits.line(start, end)
    assert (line[0], line[-1]) == (start, end)
    assert all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) <= 1 for a, b in pairwise(line))


@given(grids)
def test_turns_and_flips_come_back_round(grid):
    assert edits.rotated(edits.rotated(grid)) == edits.mirrored(edits.upside_down(grid))
    assert edits.transposed(edits.transposed(grid)) == grid
    assert edits.cropped(edits.resized(grid, 12, 12), edits.whole(grid)) == grid


def test_fill_stops_at_corners_and_rotation_is_clockwise():
    assert edits.flooded(((0, 0, 1), (0, 1, 0)), (0, 0), 5) == ((5, 5, 1), (5, 1, 0))
    assert edits.rotated(((1, 2), (3, 4))) == ((3, 1), (4, 2))


def test_problems_are_named():
    one, other = Pair(((1,),), ((2,),)), Pair(((3,),), None)
    assert Task("t", (one, one), (one, other)).problems() == [
        "Train 2 repeats Train 1.",
        "Test 1 is also Train 1, so its answer can be copied.",
        "Test 2 has no output.",
    ]
    leaky = {"Mine": (Task("t", (one,), (one,)),)}
    assert "can be copied" in lab.warnings(lab.design("arc-paper", task_set="Mine"), leaky)[0]
