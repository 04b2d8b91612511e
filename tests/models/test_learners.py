"""The learners against values simulated by another implementation."""

import json
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import pytest
from support import lab

from puzzlebox.core.analysis.audit import fitting
from puzzlebox.core.design.rehearsal import improving
from puzzlebox.core.paradigms.n_term.phases import PhaseSettings
from puzzlebox.core.strategies.learners import LEARNERS
from puzzlebox.core.strategies.observer import Follower
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES, SimulatedSubject
from puzzlebox.models.base.errors import PuzzleboxError

REFERENCE = json.loads(
    (Path(__file__).parent.parent / "data" / "learner_reference.json").read_text()
)
ITEMS, SESSIONS = "ABCDEFG", 2000
MODELS = {
    "Bush-Mosteller": ("bush-mosteller", {}),
    "Rescorla-Wagner": ("rescorla-wagner", {}),
    "Rescorla-Wagner v0=.5": ("rescorla-wagner", {"initial": 0.5}),
    "Wynne configural": ("configural", {}),
    "Siemann-Delius": ("siemann-delius", {}),
    "Siemann-Delius b+=.1": ("siemann-delius", {"gain": 0.1, "loss": 0.9}),
    "Value transfer static": ("value-transfer-static", {}),
    "Value transfer trialwise": ("value-transfer", {}),
    "Q both updated": ("q-learning", {}),
    "Q chosen only": ("q-chosen", {}),
    "Q-asymmetric": ("q-asymmetric", {}),
    "Elo": ("elo", {}),
    "Betasort": ("betasort", {}),
    "Rule stack": ("rule-stack", {}),
}


@pytest.fixture(scope="module")
def schedules():
    return [
        [pair for pair, _, _ in PhaseSettings().training_order(7, Random(n))[0]]
        for n in range(SESSIONS)
    ]


@pytest.mark.parametrize("model", MODELS)
def test_a_learner_matches_the_reference_before_and_after_massed_training(schedules, model):
    (name, settings), draw = MODELS[model], Random(1)
    pairs = list(combinations(ITEMS, 2))
    totals = {"paper": np.zeros(21), "massFG": np.zeros(21)}
    for schedule in schedules:
        learner = LEARNERS[name](**settings)
        for design, trials in (("paper", schedule), ("massFG", [(5, 6)] * 60)):
            for high, low in trials:
                pair = ITEMS[high], ITEMS[low]
                learner.learn(*pair, bool(draw.random() < learner.chance(*pair)))
            totals[design] += [learner.chance(*pair) for pair in pairs]
    for design, total in totals.items():
        wanted = [REFERENCE[model][design]["".join(pair)] for pair in pairs]
        assert total / SESSIONS == pytest.approx(wanted, abs=0.04), design


@pytest.mark.parametrize("name", LEARNERS)
def test_fitting_many_settings_at_once_equals_simulating_each(name):
    requests = [
        request for request, _ in lab.played(lab.design(phases=lab.SHORT), script=improving)
    ]
    settings = fitting.candidates(name)
    together = Follower(partial(LEARNERS[name], **settings))
    chances = [np.ravel(together.observer_for(r).chance(*r.options))[-1] for r in requests]
    alone = SimulatedSubject(name, parameters={key: values[-1] for key, values in settings.items()})
    assert [alone.respond(r).probabilities[0] for r in requests] == pytest.approx(chances)


@pytest.mark.parametrize("name", STRATEGIES)
def test_an_answer_depends_on_its_request_alone(name):
    designs = (
        lab.design(phases=lab.SHORT, length=4),
        lab.design("premises-paper", length=4),
        lab.design("clever-hans", trials=4, probes=1),
    )
    requests = [
        request for design in designs for request, _ in lab.played(design, script=improving)
    ]
    used = SimulatedSubject(name)
    for request in requests + Random(1).sample(requests, len(requests)):
        assert used.respond(request) == SimulatedSubject(name).respond(request)


def test_a_learners_settings_are_checked():
    with pytest.raises(PuzzleboxError, match="must be between 0"):
        SimulatedSpec(strategy="elo", parameters={"rate": 9})
