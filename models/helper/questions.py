"""Short questions for llama.cpp. The window asks them through `helper`, in another process."""

import shutil
import subprocess
import threading
from contextlib import closing
from typing import Any

from puzzlebox.models.local import backend
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.placement import Survey
from puzzlebox.models.local.source import chat_template, header_of
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.local.subject import load_projector, tokens_needed
from puzzlebox.models.protocol.content import PictureFiles
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response
from puzzlebox.models.protocol.spec import SubjectSpec
from puzzlebox.models.protocol.subject import Subject
from puzzlebox.models.registry import open_model

CPU_ONLY = (
    "This computer has an NVIDIA card, but llama.cpp was built without CUDA and cannot use it. "
    "Install NVIDIA's CUDA Toolkit, then start Puzzlebox with installers/start.py, which rebuilds it."
)
NO_DRIVER = (
    "This computer has an NVIDIA card that llama.cpp cannot reach. Check that the driver is at least "
    "as new as the CUDA Toolkit, and that CUDA_VISIBLE_DEVICES does not hide the card."
)


def _has_nvidia_card() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    try:
        return (
            subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=10).stdout[:3]
            == b"GPU"
        )
    except (OSError, subprocess.TimeoutExpired):
        return False


def survey() -> Survey:
    devices = tuple(backend.devices_now())
    if any(device.is_card for device in devices) or not _has_nvidia_card():
        return Survey(devices)
    return Survey(devices, NO_DRIVER if backend.can_use_cards() else CPU_ONLY)


def count_tokens(spec: LocalSpec, request: Request, files: PictureFiles) -> tuple[int, int]:
    """The context that the request needs, and the context that the subject has."""
    header = header_of(spec)
    with Model(header, spec, vocabulary_only=True) as model:
        chat = Chat(model, chat_template(spec, header))
        if not request.pictures():
            return tokens_needed(chat, request), model.context_size
        with closing(load_projector(spec, model, files)) as projector:
            chat.tokenizer.picture_tokens = projector.tokens
            return tokens_needed(chat, request), model.context_size


_subjects: dict[str, Subject] = {}  # the one being chatted with stays loaded


def chat(spec: SubjectSpec, request: Request) -> tuple[Response, dict[str, Any]]:
    """One reply, and how the subject is running."""
    key = spec.model_dump_json()
    if key not in _subjects:
        while _subjects:
            _subjects.popitem()[1].close()
        _subjects[key] = open_model(spec)
    [(_, response)] = _subjects[key].answer([request], threading.Event())
    return response, _subjects[key].conditions()


def try_trials(spec: SubjectSpec, requests: list[Request], files: PictureFiles) -> list[Response]:
    """As at the start of a run."""
    with closing(open_model(spec)) as subject:
        if shown := [picture for request in requests for picture in request.pictures()]:
            subject.open_eyes(files, shown[0], threading.Event())
        subject.check(requests[0], False, threading.Event())
        subject.make_room(requests[0], 1, lambda notice: None)
        return subject.answer_all(requests, threading.Event())
