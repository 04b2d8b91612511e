"""What pictures cost: in a model's session, and on the Stimuli tab."""

import time
from contextlib import closing

import numpy as np
from benchmarks.timing import say, timed
from benchmarks.window import opened
from PIL import Image
from support import lab
from support.driving import choose, find, open_tab
from support.engines import evaluated
from support.pictures import import_set

from puzzlebox.core.imports.picture_import import import_drawings
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.running.runner import Loader, run_queue
from puzzlebox.core.stimuli.pictures.making import PictureRecipe
from puzzlebox.models.local.source import obtain
from puzzlebox.models.local.spec import LocalSpec


def session(project):
    obtain(spec := LocalSpec(weights="starter-vision"))
    stimuli.add_picture_set(
        Editor(project), "Shapes", import_drawings(project, PictureRecipe(count=8).make())
    )
    role = {"name": "A", "source": "pictures", "picture_set": "Shapes", "drawn": "trial"}
    step = {
        "text": "{A}Is this a shape?",
        "options": [{"text": "yes"}, {"text": "no"}],
        "right": "yes",
    }
    phases = [{"trial_types": [{"count": 60, "steps": [step]}]}]
    run_id = lab.queue(project, lab.design("blank", roles=[role], phases=phases, sessions=1), spec)
    with closing(Loader()) as loader:
        seconds = timed(run_queue, project, run_id, lambda: None, loader)
        subject = loader._subject
        say("8 pictures over 60 trials: pictures encoded", subject.bank.projector.tiles_encoded)
        tokens = evaluated(subject)
    rows = project.tuples("select prompt_tokens, seconds from trials order by number")
    say(
        "Tokens evaluated, and in the last prompt",
        f"{tokens:,} and {rows[-1][0]:,}",
    )
    new, known = (np.median([time for _, time in some]) for some in (rows[:8], rows[8:]))
    say("A trial with a new picture, and with a known one", f"{new:.2f} and {known:.2f} s")
    say("The whole run, with loading", f"{seconds:.0f} s")


def large_set(project):
    (folder := project.path.parent / "Photos").mkdir()
    draw = np.random.default_rng(0)
    for number in range(2000):
        blotches = Image.fromarray(draw.integers(0, 256, (12, 16, 3), np.uint8))
        blotches.resize((1024, 768), Image.Resampling.BICUBIC).save(folder / f"{number}.jpg")
    say(
        "Importing 2,000 photos of 1,024 by 768",
        f"{timed(import_set, Editor(project), folder):.0f} s",
    )
    with opened(project) as window:
        open_tab(window, "Stimuli")
        started = time.perf_counter()
        choose(window, "Photos")
        window.repaint()
        say("Opening that set, until it is painted", f"{time.perf_counter() - started:.2f} s")
        assert find(window, "Pictures").model().rowCount() == 2000
