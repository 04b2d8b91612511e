"""As much of Hugging Face as Puzzlebox uses."""

import hashlib
import re
import time
from urllib.parse import parse_qs, unquote, urlsplit

from support.loopback import Loopback

COMMIT = "c0ffee" + "0" * 34


class MockHub(Loopback):
    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.repositories = {}  # name -> {path: bytes}
        self.token = None  # if set, files need it
        self.serve_up_to = None  # an offset beyond which the connection drops
        self.faults = []  # statuses with which the next downloads are refused
        self.expired = None  # a token that is no longer accepted
        self.corrupt = False
        self.offline = False
        self.trickle = False
        self.downloads = []  # (revision, path, first byte asked for)

    def respond(self, exchange):
        if self.offline:
            exchange.close_connection = True
            return
        address = urlsplit(exchange.path)
        if address.path == "/api/models":
            words = parse_qs(address.query)["search"][0].lower()
            found = [name for name in self.repositories if words in name.lower()]
            exchange.send([{"id": name, "downloads": 1234} for name in found])
            return
        name, rest = re.fullmatch(
            r"(?:/api/models)?/([^/]+/[^/]+)(.*)", unquote(address.path)
        ).groups()
        files = self.repositories.get(name)
        if self.expired and exchange.headers["Authorization"] == f"Bearer {self.expired}":
            exchange.send(
                {}, 401, {"X-Error-Message": "Invalid credentials in Authorization header"}
            )
        elif files is None:
            exchange.send({}, 401, {"X-Error-Code": "RepoNotFound"})
        elif not rest:
            exchange.send({"id": name, "sha": COMMIT})
        elif rest.startswith("/tree/"):
            exchange.send([self.describe(path, data) for path, data in files.items()])
        elif self.token and exchange.headers["Authorization"] != f"Bearer {self.token}":
            exchange.send({}, 401, {"X-Error-Code": "GatedRepo"})
        elif self.faults:
            exchange.send({}, self.faults.pop(0), {"Retry-After": "0"})
        else:
            _, _, revision, path = rest.split("/", 3)
            self.send_file(exchange, revision, path, files[path])

    @staticmethod
    def describe(path, data):
        lfs = {"oid": hashlib.sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}
        return {"type": "file", "path": path, "size": len(data), "oid": "0" * 40, "lfs": lfs}

    def send_file(self, exchange, revision, path, data):
        first = int(re.search(r"\d+", exchange.headers["Range"] or "0")[0])
        self.downloads.append((revision, path, first))
        data = data[::-1] if self.corrupt else data
        only = None if self.serve_up_to is None else max(self.serve_up_to - first, 0)
        exchange.send(data[first:], 206 if first else 200, only=0 if self.trickle else only)
        position = first
        while self.trickle and position < len(data):
            exchange.wfile.write(data[position : position + 100_000])
            position += 100_000
            time.sleep(0.02)
