import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlebox.core.trials.formats import choice_among
from puzzlebox.core.trials.outcome import read_response
from puzzlebox.models.protocol.response import parted


def read(reply, options=("dax", "wug"), stop="end"):
    outcome = read_response(choice_among(*options), None, parted(reply, stop))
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
