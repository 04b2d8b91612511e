import dataclasses

import pytest
from support import lab

from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.models.base.settings import fill
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.subject import choose


def test_a_request_has_no_room_for_the_answer():
    names = {field.name for field in dataclasses.fields(Request)}
    assert names == {
        "instructions",
        "history",
        "content",
        "answer_format",
        "seed",
        "responding",
        "display",
        "task_rule",
        "lane",
    }


def test_roles_alternate_whatever_the_feedback():
    history = (
        lab.exchange("p1", "r1", "Correct", "[Next trial]"),
        lab.exchange("p2", "r2", "Incorrect"),
    )
    asked = lab.request("p3", instructions="Go.", history=history, instructions_as="user")
    assert [m["role"] for m in asked.messages()] == ["user", "assistant"] * 3 + ["user"]
    assert [m["content"] for m in asked.messages()] == [
        "Go.\n\np1", "r1", "Correct", "[Next trial]", "p2", "r2", "Incorrect\n\np3",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("chances", "temperature", "share"),
    [
        ((0.2, 0.8), 0, 1),
        ((0.5, 0.5), 0, 0.5),
        ((0.2, 0.8), 1, 0.8),
        ((0.2, 0.8), 0.5, 16 / 17),
        ((0, 1), 0.01, 1),
    ],
)
def test_choosing_follows_the_temperature(chances, temperature, share):
    assert sum(choose(chances, temperature, seed) for seed in range(2000)) / 2000 == pytest.approx(
        share, abs=0.03
    )


def test_a_value_with_braces_stays_text():
    assert fill("{first} {second} {x}", first="{second}", second="\\1") == "{second} \\1 {x}"


@pytest.mark.parametrize(
    ("template", "strategy", "inner", "end", "trained"),
    [
        ("n-term-paper", "logical", 1, 1, 1),
        ("n-term-paper", "end-anchor", 0.5, 1, 1),
        ("n-term-paper", "first-option", 0.5, 0.5, 0.5),
        ("n-term-paper", "random", 0.5, 0.5, 0.5),
        ("premises-paper", "first-mentioned", 1, 1, 1),
        ("premises-controlled", "first-mentioned", 0.5, 0.5, 0.5),
        ("premises-controlled", "logical", 1, 1, 1),
    ],
)
def test_simulated_subjects_score_what_their_rule_implies(
    project, template, strategy, inner, end, trained
):
    design = lab.design(template, sessions=40).changed(factors={})
    [cell] = lab.cells(project, lab.run(project, design, strategy))
    means = [cell.scores(measure).mean() for measure in cell.description.measures[:3]]
    for mean, expected in zip(means, (inner, end, trained), strict=True):
        assert mean == pytest.approx(expected, abs=0 if expected == 1 else 0.08)


def test_lapses_are_guesses(project):
    done = lab.run(
        project,
        lab.design("premises-paper", sessions=1),
        SimulatedSpec(strategy="logical", lapse=0.2),
    )
    assert {round(row["p_correct"], 9) for row in lab.rows(project, done)} == {0.9}
