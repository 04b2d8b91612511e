import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from puzzlebox.core.trials.formats import Choice, choice_among
from puzzlebox.core.trials.outcome import read_response
from puzzlebox.models.protocol.reasoning import parted

CASES = (Path(__file__).parent.parent / "data" / "choice_replies.jsonl").read_text("utf-8")


def read(reply, options=("dax", "wug"), stop="end", prompt="Which is bigger?"):
    outcome = read_response(choice_among(*options), None, parted(reply, stop), prompt)
    return outcome.answer.label if outcome.answer else outcome.status


@pytest.mark.parametrize("options", [("dax", "wug"), ("wug", "dax")])
@pytest.mark.parametrize(
    "reply",
    [
        "dax", "**dax**", "$dax$", "(Dax).", "<think>wug</think>dax", "dax is bigger than wug",
        "The answer is dax.", "Answer: dax", "wug is smaller than dax", "dax > wug", "wug < dax",
        "\\boxed{dax}", "I choose dax, because wug lost before.", "dax\n[Next trial]",
        "Between wug and dax, the bigger one is dax.", "dax, not wug", "“DAX”", "dax is bigger.",
        "Is wug bigger than dax? No. Dax is bigger than wug.", "Let me see: wug lost.\n\ndax",
    ],
)  # fmt: skip
def test_these_all_choose_dax(reply, options):
    assert read(reply, options) == "dax"


@pytest.mark.parametrize(
    "reply",
    ["daxon", "dax or wug", "Not wug", "", "dax, wug", "wug?", "It isn't wug.", "Neither dax nor wug",
     "wug is not bigger than dax", "The answer is not wug.", "wug is smaller.", "wug lost",
     "I would avoid dax"],
)  # fmt: skip
def test_doubt_is_unreadable(reply):
    assert read(reply) == "unreadable"


@pytest.mark.parametrize(
    ("reply", "stop", "wanted"),
    [
        ("", "length", "cut_off"),
        ("<think>dax", "end", "cut_off"),
        ("Let us compare wug with", "length", "cut_off"),
        ("dax. This is because the", "length", "dax"),
        ("dax", "refused", "refused"),
    ],
)
def test_a_reply_that_did_not_end_is_not_wrong(reply, stop, wanted):
    assert read(reply, stop=stop) == wanted


@pytest.mark.parametrize(
    ("reply", "options", "wanted"),
    [
        ("A is a greater element than C.", ("C", "A"), "unreadable"),
        ("A is greater than C.", ("C", "A"), "A"),
        ("A greater element is C", ("A", "C"), "C"),
        ("caterpillar", ("cat", "caterpillar"), "caterpillar"),
        ("The sea lion.", ("lion", "sea lion"), "sea lion"),
        ("答案是大象。", ("老鼠", "大象"), "大象"),
        ("I have no idea", ("yes", "no"), "unreadable"),
        ("No, it will not.", ("yes", "no"), "no"),
        ("No.", ("yes", "no"), "no"),
        ("1.5", ("1", "2"), "unreadable"),
        ("löwe", ("Maus", "Löwe"), "Löwe"),
        ("c++", ("C#", "C++"), "C++"),
    ],
)
def test_awkward_options(reply, options, wanted):
    assert read(reply, options) == wanted


@given(
    st.text()
    | st.lists(
        st.sampled_from(["dax", " wug", " not", " is", " than", ".", "\n", "<think>", "*"])
    ).map("".join)
)
def test_any_text_is_read_the_same_whichever_side_the_options_are_on(reply):
    assert read(reply) == read(reply, ("wug", "dax")) in ("dax", "wug", "unreadable", "cut_off")


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES.splitlines()])
def test_model_labelled_replies(case):
    allowed = {case["chooses"] or "unreadable", *["unreadable"] * case["may_be_unreadable"]}
    for options in (case["options"], case["options"][::-1]):
        assert read(case["reply"], options, prompt=case["prompt"]) in allowed


@pytest.mark.parametrize(
    ("prompt", "reply", "wanted"),
    [
        ("Which is smaller, 4 or 17?", "17 is greater than 4.", "4"),
        ("Which is smaller, 4 or 17?", "4 is less than 17", "4"),
        ("Which is smaller, 4 or 17?", "The smaller number is 17.", "17"),
        ("Which is smaller, 4 or 17?", "17 is bigger.", "unreadable"),
        ("Which is smaller, 4 or 17?", "The bigger number is 17.", "unreadable"),
        ("Which is smaller, 4 or 17?", "17 is bigger, and 4 is smaller.", "4"),
        ("Which is bigger, 4 or 17?", "4 < 17", "17"),
        ("4 is smaller than 17. Which is the largest?", "17 is the largest.", "17"),
        ("Which is not bigger, 4 or 17?", "17 is bigger than 4.", "unreadable"),
        ("Which is more likely, 4 or 17?", "17 is bigger than 4.", "unreadable"),
        ("Which is older, 4 or 17?", "17 is bigger than 4.", "unreadable"),
        ("4, 17", "17 is bigger than 4.", "unreadable"),
        ("Which is bigger, 4 or 17?", "4 is bigger than 17. 17 is bigger than 4.", "unreadable"),
        ("Which is bigger, 4 or 17?", "It is not true that 4 is bigger than 17.", "unreadable"),
    ],
)
def test_a_comparison_counts_only_as_the_question_asks(prompt, reply, wanted):
    assert read(reply, ("4", "17"), prompt=prompt) == wanted


def test_a_paradigm_can_say_which_way_its_question_asks():
    choice = replace(choice_among("dax", "wug"), asks_for="smaller")
    assert choice.read("dax > wug", False, "dax, wug").label == "wug"
    assert choice.read("dax > wug", False, "Which is bigger?").label == "dax"
    assert Choice.restore(choice.labels, choice.details) == choice


@pytest.mark.parametrize(
    "reply",
    [
        "I don't think the answer is wug.", "The answer is wug. Wait, that is wrong.",
        "Anything but wug.", "pas wug", "wug değil", "ni wug", "The incorrect answer is wug.",
        "Last time my choice is wug", "If the answer is wug, I lose.", "wug is the wrong one.",
        "dax\nwug", "- dax\n- wug", "wug: no", "The answer is dax or wug.", "non-wug", "~~wug~~",
        "dax: a noun\nwug: a bird", "Answer: dax\nAnswer: wug", "wug, I think, is the smaller.",
        "wug: 20%, dax: 80%", "I would choose wug, but it lost.", "wug is bigger than dax: False",
        "wug is a bad choice.", "I will switch from wug.", "wug ist die falsche Antwort.",
        "The next biggest is wug, behind dax.",
    ],
)  # fmt: skip
def test_these_do_not_choose_wug(reply):
    assert read(reply) == "unreadable"


@pytest.mark.parametrize(
    "reply",
    [
        "dax\nCorrect\nwug, dax\nwug", "dax\n\nUser: wug, dax\nAssistant: wug", "Probably dax.",
        "dax [Next trial] wug, dax. I choose wug", "The answer is wug. Wait, no: the answer is dax.",
        '{"answer": "dax"}', "Answer:\n\n**dax**", "dax, because wug lost.", "Die Antwort ist dax.",
        "dax is the correct answer, and wug is not.", "I think it's dax",
        "wug. Sorry, I meant dax.", "dax\n\nWhich is bigger: dax or wug?\nAnswer: wug", "> dax",
        "Based on previous trials the answer is dax.", "Since wug was wrong, I choose dax.",
        "<answer>dax</answer>", "dax beats wug.",
    ],
)  # fmt: skip
def test_these_choose_dax_too(reply):
    assert read(reply) == "dax"


PIECES = [
    "{0}", "{1}", "({0})", "**{1}**", "is", "is not", "bigger than", "smaller", "The answer is", "or",
    "I choose", ".", ",", "\n", ">", "so", "wren", "he did", "Option", "Correct.", "because", "?",
]  # fmt: skip
NAMINGS = [
    [("dax", "wug"), ("river", "lamp"), ("Löwe", "sea lion")],
    [("A", "B"), ("C", "A"), ("X", "D")],
    [("I", "J"), ("H", "I")],
    [("Yes", "No")],
    [("4", "17"), ("250", "9")],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(NAMINGS), st.booleans())
def test_renaming_or_swapping_the_options_changes_the_reading_likewise(pieces, namings, cut_off):
    form, readings = " ".join(pieces), set()
    for pair in namings:
        for names in (pair, pair[::-1]):
            for shown in (names, names[::-1]):
                label = read(form.format(*names), shown, "length" if cut_off else "end")
                readings.add(names.index(label) if label in names else None)
    assert len(readings) == 1
