"""Each built template, run by a subject whose result is known beforehand.

The subjects that are written here read only the words that a model would read.
"""

import re
from collections import Counter, defaultdict
from itertools import permutations
from statistics import fmean
from zlib import crc32

import pytest
from support import built, lab
from support.built import scores, subject_with

from puzzlebox.core.strategies.spec import SimulatedSpec


def accuracy_by(rows, column):
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row["correct"])
    return {level: fmean(group) for level, group in groups.items()}


def test_learning_set(project):
    found, _ = scores(project, lab.design("learning-set"), "win-stay-item")
    assert found["Trials 2 to 6"] == 1
    assert found["First trials"] == pytest.approx(0.5, abs=0.06)


def test_mid_session_reversal(project):
    _, rows = scores(project, lab.design("mid-session-reversal"), "win-stay-item")
    errors = [
        (row["session"], row["trial"]) for row in rows if not row["correct"] and row["trial"] > 1
    ]
    assert sorted(errors) == [(session, 21) for session in range(1, 31)]


def test_transverse_patterning_by_pair_memory(project):
    found, _ = scores(project, lab.design("transverse-patterning", sessions=5), "pair-memory")
    assert found["Test"] == 1


def test_transverse_patterning_by_fixed_values(project, monkeypatch):
    subject = subject_with(monkeypatch, lambda request: max(request.options))
    _, rows = scores(project, lab.design("transverse-patterning", sessions=20), subject)
    right = {(row["session"], row["trial_type"]) for row in rows if row["correct"]}
    assert set(Counter(session for session, _ in right).values()) == {1, 2}


def test_no_ranking_solves_transverse_patterning():
    trials = [record.trial for _, record in lab.played(lab.design("transverse-patterning"))]
    words = {label for trial in trials for label in trial.response_format.labels}
    solved = [
        {
            trial.variables["trial_type"]
            for trial in trials
            if min(trial.response_format.labels, key=ranking.index) == trial.expected.label
        }
        for ranking in permutations(words)
    ]
    assert max(map(len, solved)) == 2


def test_blocking(project):
    subject = SimulatedSpec(strategy="rescorla-wagner", parameters={"rate": 0.3})
    found, _ = scores(project, lab.design("blocking", sessions=4), subject)
    assert found["Rating of the blocked cue"] == 0
    assert found["Rating of the control cue"] == 50


@pytest.mark.parametrize("span", [1, 3, 8, 9])
def test_delayed_matching(project, monkeypatch, span):
    def remember(request):
        shown = request.prompt.partition("Which was")[0].removeprefix("Sample:").split()
        return next((word for word in shown[-span:] if word in request.options), None)

    subject = subject_with(monkeypatch, remember)
    _, rows = scores(project, lab.design("delayed-matching"), subject)
    found = accuracy_by(rows, "distractors")
    assert len(found) == 4
    for distractors, accuracy in found.items():
        assert accuracy == (1 if int(distractors) < span else pytest.approx(0.5, abs=0.12))


def chaining(steps, both_ways):
    """Follows what feedback has linked, for at most this many steps."""

    def rule(request):
        links = defaultdict(set)
        for past in request.history:
            sample = past.prompt.split()[0]
            [winner] = (
                one for one in past.options if (one == past.reply) == (past.feedback == "Correct")
            )
            links[sample].add(winner)
            if both_ways:
                links[winner].add(sample)
        reached = {request.prompt.split()[0]}
        for _ in range(steps):
            reached = reached.union(*(links[word] for word in reached))
        return next((option for option in request.options if option in reached), None)

    return rule


@pytest.mark.parametrize(
    ("rule", "passed"),
    [
        (chaining(1, False), []),
        (chaining(2, False), ["Transitivity"]),
        (chaining(2, True), ["Symmetry", "Transitivity", "Equivalence"]),
    ],
)
def test_equivalence(project, monkeypatch, rule, passed):
    found, _ = scores(project, lab.design("equivalence"), subject_with(monkeypatch, rule))
    for relation in ("Symmetry", "Transitivity", "Equivalence"):
        assert found[relation] == (1 if relation in passed else pytest.approx(0.5, abs=0.14))
    assert found["Trials to criterion"] <= 16


def test_relational_matching_by_the_relation(project, monkeypatch):
    def same_relation(request):
        sample, _, *options = (line.split() for line in request.prompt.splitlines())
        return next(n[0] for n, *pair in options if len(set(pair)) == len(set(sample)))

    subject = subject_with(monkeypatch, same_relation)
    found, _ = scores(project, lab.design("relational-matching", sessions=5), subject)
    assert found == {"Test": 1, "Training": 1}


@pytest.mark.parametrize("subject", ["pair-memory", "reward-count"])
def test_relational_matching_by_memory_for_items(project, subject):
    found, rows = scores(project, lab.design("relational-matching"), subject)
    assert found["Test"] == pytest.approx(0.5, abs=0.08)
    words = [set(re.findall(r"\b[a-z]{5}\b", row["prompt"])) for row in rows if row["session"] == 1]
    assert len(set().union(*words)) == sum(map(len, words))


def test_oddity(project):
    _, rows = scores(project, lab.design("oddity", sessions=6), "first-option")
    assert accuracy_by(rows, "session") == dict.fromkeys(range(1, 7), 1 / 3)


def test_bandit(project):
    found, rows = scores(project, lab.design("bandit", sessions=60), "win-stay-item")
    assert found["Choice of rich"] == pytest.approx(0.75, abs=0.02)
    assert found["Points a trial"] == pytest.approx(0.625, abs=0.02)
    assert {row["correct"] for row in rows} == {None}


@pytest.mark.parametrize(("taken", "points"), [("left", 2), ("right", 1)])
def test_ephemeral_reward(project, monkeypatch, taken, points):
    roles = [
        {"name": name, "source": "typed", "word": word}
        for name, word in [("A", "left"), ("B", "right")]
    ]
    subject = subject_with(monkeypatch, lambda request: taken if taken in request.options else None)
    found, _ = scores(project, lab.design("ephemeral-reward", roles=roles, sessions=3), subject)
    assert found == {"Choice of A": points - 1, "Points a trial": points}


def test_opt_out(project, monkeypatch):
    def remember_half(request):
        said = "\n".join(message["content"] for message in request.messages())
        sample = re.findall(r"Sample: (\w+)", said)[-1]
        remembers = crc32(sample.encode()) % 2
        if "decline" in request.options:
            return "test" if remembers else "decline"
        return sample if remembers else None

    found, _ = scores(project, lab.design("opt-out"), subject_with(monkeypatch, remember_half))
    assert found["Chosen tests"] == 1
    assert found["Forced tests"] == pytest.approx(0.75, abs=0.06)
    assert found["Choice of decline"] == pytest.approx(0.5, abs=0.06)


def test_false_belief(project, monkeypatch):
    def where_it_is(request):
        return re.search(r"moves? (?:it|them) to the (\w+)", request.prompt)[1]

    found, rows = scores(
        project, lab.design("false-belief"), subject_with(monkeypatch, where_it_is)
    )
    assert found["False beliefs"] == 0
    assert found["True beliefs"] == 1
    versions = {(row["session"], row["scene"], row["belief"], row["asks"]) for row in rows}
    scenes = {row["scene"] for row in rows}
    assert (
        len(versions)
        == len({one[:2] for one in versions})
        == len({one[1:] for one in versions})
        == 4 * len(scenes)
    )


def test_a_template_has_no_mistake_and_no_warning():
    names = [name for name in lab.RUNNABLE if lab.design(name).paradigm == "built"]
    assert len(names) == 12
    for name in names:
        assert not built.mistakes(lab.design(name))
        assert not lab.warnings(lab.design(name)), name
