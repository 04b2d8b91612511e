"""Start llama.cpp, listen to its log, and list the devices it sees."""

import ctypes
import os
from collections import deque
from dataclasses import replace
from functools import cache
from typing import Any

import llama_cpp
import psutil

from puzzlebox.models.local.placement import Device

CPU, GPU, INTEGRATED_GPU = 0, 1, 2

# llama.cpp says where the layers went, and why a load failed, only in its log.
log: deque[str] = deque(maxlen=20_000)


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def keep_line(level: int, text: bytes, user_data: ctypes.c_void_p) -> None:
    if not text.startswith(b"llama_graph_"):  # thousands of these would push the rest out
        log.append(text.decode(errors="replace"))


def ggml(name: str, result: Any, *arguments: Any) -> Any:
    """A ggml function as libllama itself sees it.

    Loading libggml by name can give a second copy, whose devices llama.cpp never uses.
    """
    libraries = [llama_cpp.llama_cpp._lib]
    if os.name == "nt":  # Windows does not look in a library's dependencies, nor load them twice
        libraries += [ctypes.CDLL("ggml.dll"), ctypes.CDLL("ggml-base.dll")]
    library = next(library for library in libraries if hasattr(library, name))
    return ctypes.CFUNCTYPE(result, *arguments)((name, library))


@cache
def start() -> None:
    llama_cpp.llama_log_set(keep_line, ctypes.c_void_p(0))
    llama_cpp.llama_backend_init()
    # llama.cpp treats RPC servers as graphics cards, which lets the tests split a model for real.
    # RPC has no authentication, so only ports on this computer can be named.
    for port in os.environ.get("PUZZLEBOX_TEST_RPC_PORTS", "").split():
        add_server = ggml("ggml_backend_rpc_add_server", ctypes.c_void_p, ctypes.c_char_p)
        if server := add_server(b"127.0.0.1:%d" % int(port)):
            ggml("ggml_backend_register", None, ctypes.c_void_p)(server)


def devices() -> dict[Device, int]:
    """Each device with llama.cpp's handle for it."""
    start()
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    found = {}
    for index in range(ggml("ggml_backend_dev_count", size)()):
        handle = ggml("ggml_backend_dev_get", pointer, size)(index)
        kind = ggml("ggml_backend_dev_type", ctypes.c_int, pointer)(handle)
        if kind not in (CPU, GPU, INTEGRATED_GPU):
            continue
        name, description = (
            ggml(f"ggml_backend_dev_{fact}", ctypes.c_char_p, pointer)(handle).decode().strip()
            for fact in ("name", "description")
        )
        free, total = size(), size()
        read_memory = ggml("ggml_backend_dev_memory", None, pointer, pointer, pointer)
        read_memory(handle, ctypes.byref(free), ctypes.byref(total))
        shared = kind == INTEGRATED_GPU or name.startswith(("MTL", "Metal"))
        found[Device(name, description, kind != CPU, free.value, total.value, shared)] = handle
    return found


def devices_now() -> list[Device]:
    """With the main memory that is really free. llama.cpp calls all of it free."""
    available = psutil.virtual_memory().available
    return [device if device.is_card else replace(device, free=available) for device in devices()]


def can_use_cards() -> bool:
    """Whether this build has a backend for graphics cards, whether or not it found one."""
    start()
    registry = ggml("ggml_backend_reg_get", ctypes.c_void_p, ctypes.c_size_t)
    name = ggml("ggml_backend_reg_name", ctypes.c_char_p, ctypes.c_void_p)
    count = ggml("ggml_backend_reg_count", ctypes.c_size_t)()
    return any(name(registry(n))[:3] not in (b"CPU", b"RPC", b"BLA") for n in range(count))
