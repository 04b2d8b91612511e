"""A prompt that is tokenized in steps has exactly the tokens of the whole."""

from dataclasses import replace

import llama_cpp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lab import SHORT, design, played

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library.header import read_header
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.local.spellings import spellings
from puzzlebox.models.local.tokenizer import NOTHING, Tokenizer

FRAGMENTS = (" ", "\n", "\n\n", "a", "whale", " ant", "12", "é", "<", "|>", "'s")


@pytest.fixture(scope="module", params=["llama3", "phi3", "nemo"])
def model(request, llama_source):
    header = read_header(llama_source.stand_in(request.param))
    with Model(header, LocalSpec(), vocabulary_only=True) as model:
        yield model


def by_llama_cpp(model, text):
    data = text.encode()
    room = (llama_cpp.llama_token * (3 * len(data) + 4))()
    count = llama_cpp.llama_tokenize(
        model.vocabulary, data, len(data), room, len(room), False, True
    )
    return room[:count]


def test_any_edit_of_a_text_gives_the_tokens_of_the_whole(model):
    tokenizer = Tokenizer(model.vocabulary)
    controls = list(tokenizer.controls)[:6]
    pieces = st.sampled_from([*FRAGMENTS, *controls, *(control[:-1] for control in controls)])

    @given(st.lists(st.tuples(st.integers(0, 12), st.lists(pieces, max_size=8)), max_size=8))
    def check(edits):
        encoded = NOTHING
        for removed, added in edits:
            text = encoded.text[: max(len(encoded.text) - removed, 0)] + "".join(added)
            encoded = tokenizer.encode(text, encoded)
            assert encoded == tokenizer.encode(text)

    check()


def test_a_sessions_prompts_and_options_are_llama_cpps_own_tokens(model):
    chat = Chat(model, model.header.metadata["tokenizer.chat_template"])
    one, other = (played(design(phases=SHORT, length=3), session) for session in (1, 2))
    for asked, _ in one + other[::-1]:
        text = chat.render(asked.messages(), False) + chat.turn(asked).lead
        prompt, options = chat.prompt_and_options(asked)
        for word, tokens in zip(spellings(asked), options, strict=True):
            whole = by_llama_cpp(model, text + word)
            assert tokens in (whole, [prompt[0], *whole])  # which lacks the opening token


def test_templates_that_rewrite_earlier_turns_lose_nothing(llama_source):
    session = [asked for asked, _ in played(design(phases=SHORT, length=3))][:6]
    header, tried = read_header(llama_source.stand_in("phi3")), 0
    with Model(header, LocalSpec(), vocabulary_only=True) as model:
        for path in sorted((llama_source.models() / "templates").glob("[MPQmu]*.jinja")):
            try:
                chat = Chat(model, path.read_text("utf-8"))
                in_steps = [chat.prompt_and_options(asked) for asked in session]
            except PuzzleboxError:
                continue
            tried += 1
            fresh = [replace(asked, lane=lane) for lane, asked in enumerate(session, 1)]
            assert in_steps == list(map(chat.prompt_and_options, fresh)), path.name
    assert tried >= 10
