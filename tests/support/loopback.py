"""A small HTTP server on 127.0.0.1."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        with suppress(ConnectionError):  # the client may have been cancelled
            self.server.respond(self)

    do_POST = do_GET

    def send(self, body, status=200, headers=None, only=None):
        """`only` sends that many bytes and then drops the connection."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        if only is not None:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data[:only])

    def log_message(self, *arguments):
        pass


class Loopback(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, address):
        pass

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
