"""A GGUF model as a subject."""

import gc
import threading
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import llama_cpp

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.local.bank import Bank
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.model import Model, OutOfMemoryError
from puzzlebox.models.local.serving import Serving
from puzzlebox.models.local.sizing import Workload
from puzzlebox.models.local.source import chat_template, header_of, provenance, why_blind
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.local.thought import OPENS_WITHIN
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.content import Picture, PictureFiles, text_content
from puzzlebox.models.protocol.history import NO_HISTORY
from puzzlebox.models.protocol.reasoning import format_of
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.response import Response
from puzzlebox.models.protocol.subject import Key, OnNotice, StreamingSubject

if TYPE_CHECKING:
    from puzzlebox.models.local.projector import Projector

SUM = "What is 17 times 23?"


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
            "This installation cannot show pictures to models. Start Puzzlebox with "
            "installers/start.py, which builds the missing part."
        ) from None
    return Projector(model, files)


class LocalSubject(StreamingSubject):
    def __init__(self, spec: LocalSpec, on_progress: OnProgress = ignore_progress) -> None:
        self.spec = spec
        self.header = header_of(spec)
        self.template = chat_template(spec, self.header)
        self.source = provenance(spec, self.header, on_progress)
        on_progress(Progress("Loading the model"))
        self._on_notice: OnNotice = lambda notice: None
        self.bank = Bank(self.header, spec)
        try:
            self.chat = Chat(self.bank.model, self.template)
            self.bank.arrange(Workload())
            if self.chat.has_reasoning_marks:
                self._notice_unasked_thinking()
        except PuzzleboxError:
            self.close()
            raise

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
        sight = {"projector_sha256": self.source["projector_sha256"]} if self.bank.projector else {}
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
            "sessions_at_once": self.sessions_at_once,
            "llama_cpp": llama_cpp.llama_print_system_info().decode().strip(),
            **self.bank.conditions(),
        }

    def open_eyes(self, files: PictureFiles, sample: Picture, stop: threading.Event) -> None:
        """The projector stays loaded, with what it has encoded, for as long as the model does."""
        projector = self.bank.projector or load_projector(self.spec, self.bank.model, files)
        projector.files = files
        self.bank.use(projector)
        self.chat.tokenizer.picture_tokens = projector.tokens
        projector.tokens(sample)

    def check(self, longest: Request, must_fit: bool, stop: threading.Event) -> None:
        needed, context = tokens_needed(self.chat, longest), self.bank.model.context_size
        if must_fit and needed > context:
            raise PuzzleboxError(
                f"The longest trial needs {needed:,} tokens, but this subject's context holds "
                f"{context:,}. Puzzlebox never cuts a conversation short. Lengthen "
                "the context on the Models tab or shorten the experiment, then start a new run."
            )

    def make_room(self, longest: Request, sessions: int, on_notice: OnNotice) -> None:
        how = longest.responding
        reply = 0 if longest.by_probability else how.max_tokens
        work = Workload(
            sessions,
            tokens_needed(self.chat, longest) + reply * (len(longest.history) + 1),
            how.thought_tokens + reply,
            bool(longest.history),
            bool(self.bank.projector),
        )
        self.bank.arrange(work)
        self.sessions_at_once = min(
            self.bank.sessions, sessions, self.spec.sessions_at_once or sessions
        )
        self._on_notice = on_notice
        self._tell_of_any_shortage()

    def _tell_of_any_shortage(self) -> None:
        if self.bank.given_up:
            self._on_notice(
                "Memory ran short, so the model now works on less at a time, with a cache of "
                f"{self.bank.layout.cells:,} tokens and batches of {self.bank.layout.batch}. No "
                "trial was lost or cut short."
            )

    def start_afresh(self) -> None:
        for engine in self.bank.engines:
            engine.start_afresh()

    def serve(
        self, waiting: deque[tuple[Key, Request]], stop: threading.Event
    ) -> Iterator[tuple[Key, Response]]:
        while waiting:
            serving = Serving(self.chat, self.bank.engines, waiting)
            gc.freeze()  # or the many short-lived nodes set off searches of everything else
            try:
                yield from serving.responses(stop)
            except OutOfMemoryError:
                serving.give_back()
                self.bank.back_off()
                self.sessions_at_once = min(self.sessions_at_once, self.bank.sessions)
                self._tell_of_any_shortage()
            finally:
                gc.unfreeze()

    def close(self) -> None:
        self.bank.close()
