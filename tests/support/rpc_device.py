"""A stand-in graphics card on loopback: rpc_device.py PORT.

llama.cpp's RPC server has one client at a time, but a real card serves any number of processes.
So each connection is passed on to a server of its own.
"""

import asyncio
import ctypes
import socket
import sys
import threading
from contextlib import suppress

from puzzlebox.models.local import backend

HOST = "127.0.0.1"


def start_server():
    """Returns its port."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    [processor] = backend.devices().values()
    text, size = ctypes.c_char_p, ctypes.c_size_t
    serve = backend.ggml(
        "ggml_backend_rpc_start_server", None, text, text, size, size, ctypes.c_void_p
    )
    arguments = f"{HOST}:{port}".encode(), None, 1, 1, (ctypes.c_void_p * 1)(processor)
    threading.Thread(target=serve, args=arguments, daemon=True).start()
    return port


async def connect(port):
    while True:
        with suppress(ConnectionRefusedError):
            return await asyncio.open_connection(HOST, port)
        await asyncio.sleep(0.005)


async def pass_on(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(2**20):
            writer.write(data)
            await writer.drain()
    writer.close()


async def main():
    idle = []

    async def serve(from_client, to_client):
        port = idle.pop() if idle else start_server()
        from_server, to_server = await connect(port)
        await asyncio.gather(pass_on(from_client, to_server), pass_on(from_server, to_client))
        idle.append(port)

    await (await asyncio.start_server(serve, HOST, int(sys.argv[1]))).serve_forever()


asyncio.run(main())
