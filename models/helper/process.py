"""A child process that answers `questions`, so that llama.cpp is never loaded into the window."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any, Self

from puzzlebox.models.base.children import NO_WINDOW, child_command
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress

CRASHED = (
    "llama.cpp stopped unexpectedly. The model may be damaged or too large for this computer's "
    "memory. Your study is not affected."
)


class Helper:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            child_command(__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=NO_WINDOW,
        )
        self._answers: queue.Queue[Any] = queue.Queue()
        self._listener = threading.Thread(
            target=self._listen, args=(self._process.stdout,), daemon=True
        )
        self._listener.start()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(pipe))
        self._answers.put(PuzzleboxError(CRASHED))

    @property
    def alive(self) -> bool:
        return self._listener.is_alive()

    def ask(self, question: str, *arguments: Any, on_progress: OnProgress = ignore_progress) -> Any:
        """Call the function of that name in `questions`."""
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):  # if it has died, the listener says so
            self._process.stdin.write(pickle.dumps((question, arguments)))
            self._process.stdin.flush()
        while True:
            try:
                answer = self._answers.get(timeout=0.1)
            except queue.Empty:
                if not self.alive and self._answers.empty():
                    raise PuzzleboxError(CRASHED) from None
                on_progress(Progress("Waiting for the model"))
            else:
                if isinstance(answer, PuzzleboxError):
                    raise answer
                return answer

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            if self._process.stdin:
                self._process.stdin.close()
        self._process.wait()
        self._listener.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def ask_once(question: str, *arguments: Any, on_progress: OnProgress = ignore_progress) -> Any:
    with Helper() as helper:
        return helper.ask(question, *arguments, on_progress=on_progress)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever llama.cpp prints must not get into the pipe
    with suppress(EOFError):
        while True:
            question, arguments = pickle.load(sys.stdin.buffer)
            try:
                from puzzlebox.models.helper import questions

                answer = getattr(questions, question)(*arguments)
            except PuzzleboxError as error:
                answer = PuzzleboxError(str(error))
            except Exception as error:
                answer = PuzzleboxError(f"llama.cpp could not be used: {error!r}")
            answers.write(pickle.dumps(answer))
            answers.flush()


if __name__ == "__main__":
    _serve()
