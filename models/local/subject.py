"""A GGUF model as a subject."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import llama_cpp

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.local.answering import Answering, Answers
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.engine import Engine
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.recurrent import RecurrentEngine
from puzzlebox.models.local.source import chat_template, header_of, provenance, why_blind
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.local.thought import OPENS_WITHIN
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.content import Picture, PictureFiles, text_content
from puzzlebox.models.protocol.history import NO_HISTORY
from puzzlebox.models.protocol.reasoning import format_of
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.subject import Subject

if TYPE_CHECKING:
    from puzzlebox.models.local.projector import Projector

SUM = "What is 17 times 23?"
AUTOMATIC_LANES = 16
SHORT = 256  # tokens in a conversation
BRANCHES = 256  # cells allowed for a session's probes, beside its history


def tokens_needed(chat: Chat, request: Request) -> int:
    """The context that the prompt, a whole thought and the shortest possible answer take."""
    prompt, options = chat.prompt_and_options(request)
    return max(map(len, [prompt, *options])) + 1 + request.responding.thought_tokens


def load_projector(spec: LocalSpec, model: Model, files: PictureFiles) -> "Projector":
    if model.header.projector is None:
        raise PuzzleboxError(f"This subject cannot see pictures: {why_blind(spec)}.")
    try:
        from puzzlebox.models.local.projector import Projector
    except (OSError, RuntimeError):
        raise PuzzleboxError(
            "This llama.cpp was built without mtmd, which encodes pictures. Start Puzzlebox with "
            "installers/start.py, which builds it."
        ) from None
    return Projector(model, files)


class LocalSubject(Subject):
    def __init__(self, spec: LocalSpec, on_progress: OnProgress = ignore_progress) -> None:
        self.spec = spec
        self.header = header_of(spec)
        self.template = chat_template(spec, self.header)
        self.source = provenance(spec, self.header, on_progress)
        on_progress(Progress("Loading the model"))
        self.model = Model(self.header, spec)
        try:
            self.chat = Chat(self.model, self.template)
        except PuzzleboxError:
            self.model.close()
            raise
        engine = RecurrentEngine if self.model.is_recurrent else Engine
        self.engine = engine(self.model, self.chat.ends)
        if self.chat.has_reasoning_marks:
            self._notice_unasked_thinking()

    def _notice_unasked_thinking(self) -> None:
        """Some models open a thought whatever their template says."""
        how = Responding(thinking="off", max_tokens=OPENS_WITHIN)
        request = Request("", NO_HISTORY, text_content(SUM), ANY_TEXT, 0, how)
        [(_, response)] = self.answer([request], threading.Event())
        marks = format_of(response.reply)
        if marks and marks.opening in response.reply:
            self.chat.forestall(marks)
        self.start_afresh()

    def identity(self) -> dict[str, Any]:
        sight = (
            {"projector_sha256": self.source["projector_sha256"]} if self.engine.projector else {}
        )
        return {
            "access": "local",
            "model": self.header.metadata.get("general.name", self.header.files[0].stem),
            "architecture": self.header.architecture,
            "parameters": self.header.parameters,
            "quantization": self.header.quantization,
            "chat_template": self.template,
            "sha256": self.source["sha256"],
            **sight,
        }

    def conditions(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "context": self.model.context_size,
            "threads": self.model.threads,
            "sessions_at_once": self.sessions_at_once,
            "flash_attention": "off" if self.model.small_steps else "automatic",
            "llama_cpp": llama_cpp.llama_print_system_info().decode().strip(),
            **self.model.placement(),
            **({"pictures": self.engine.projector.method} if self.engine.projector else {}),
        }

    def open_eyes(self, files: PictureFiles, sample: Picture, stop: threading.Event) -> None:
        """The projector stays loaded, with what it has encoded, for as long as the model does."""
        projector = self.engine.projector or load_projector(self.spec, self.model, files)
        projector.files = files
        self.engine.projector = projector
        self.chat.picture_tokens = projector.tokens
        projector.tokens(sample)

    def check(self, longest: Request, must_fit: bool, stop: threading.Event) -> None:
        comes_in_steps = bool(longest.history or not longest.options)
        small_steps = comes_in_steps and not (self.model.cards or self.engine.projector)
        if small_steps != self.model.small_steps:
            self.model.make_context(small_steps)
        needed = tokens_needed(self.chat, longest)
        self.sessions_at_once = self._lanes(longest, needed)
        self.start_afresh()
        if must_fit and needed > self.model.context_size:
            raise PuzzleboxError(
                f"The longest trial needs {needed:,} tokens, but this subject's context holds "
                f"{self.model.context_size:,}. Puzzlebox never cuts a conversation short. Lengthen "
                "the context on the Models tab or shorten the experiment, then start a new run."
            )

    def _lanes(self, longest: Request, needed: int) -> int:
        """How many sessions to advance together. The settings decide it, and never free memory."""
        if not longest.by_probability:  # every reply so far may have run to its limit
            needed += longest.responding.max_tokens * (len(longest.history) + 1)
        # A processor gains only where tokens come one by one, and pays for all in the cache.
        gains = self.model.cards or (not longest.by_probability and needed <= SHORT)
        wanted = self.spec.sessions_at_once or (AUTOMATIC_LANES if gains else 1)
        room = self.model.context_size // (needed + BRANCHES)
        return 1 if self.model.is_recurrent else max(min(wanted, room), 1)

    def start_afresh(self) -> None:
        self.engine.start_afresh(self.sessions_at_once)

    def answer(self, requests: Sequence[Request], stop: threading.Event) -> Answers:
        return Answering(self.chat, self.engine, stop).answer(requests)

    def close(self) -> None:
        if self.engine.projector:
            self.engine.projector.close()
        self.engine.close()
        self.model.close()
