"""A stand-in for GWOSC on loopback. It has the parts of API v2 that the `gwosc` client asks for."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import h5py
import numpy as np

PAGE = 2


def write_open_data(path, ifo, start, samples, rate=4096, injected=()):
    """Write GWOSC's HDF5, with a continuous wave throughout and a burst in `injected` seconds."""
    mask = np.full(len(samples) // rate, 0b10111, np.uint32)
    mask[list(injected)] = 0b10101
    names = [f"NO_{kind}_HW_INJ".encode() for kind in ("CBC", "BURST", "DETCHAR", "CW", "STOCH")]
    with h5py.File(path, "w") as file:
        strain = file.create_dataset("strain/Strain", data=samples, compression="gzip")
        strain.attrs.update(Xstart=start, Xspacing=1 / rate)
        file["meta/Detector"] = ifo
        file["quality/injections/Injmask"] = mask
        file["quality/injections/InjShortnames"] = np.array(names)


class StandIn(ThreadingHTTPServer):
    """`faults` has, by part of a path, what to do to the next requests for it."""

    def __init__(self, folder, runs):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.runs, self.faults, self.log = folder, runs, {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    @contextmanager
    def running(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        with self:
            yield self
            self.shutdown()

    def downloads(self):
        return [entry[1:] for entry in self.log if entry[0] == "GET" and ".hdf5" in entry[1]]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.log.append((self.command, url.path.rpartition("/")[2], self.headers["Range"]))
        faults = [f for part, f in self.server.faults.items() if part in self.path and f]
        fault = faults[0].pop(0) if faults and self.command == "GET" else None
        if isinstance(fault, int):
            self._send(fault, b"", {"Retry-After": 0})
        elif url.path.startswith("/archive/"):
            self._file(self.server.folder / url.path.rpartition("/")[2], fault)
        elif url.path == "/api/v2/runs":
            self._page(url, self.server.runs)
        elif url.path in (f"/api/v2/runs/{run['name']}/strain-files" for run in self.server.runs):
            self._page(url, self._strain_files(dict(parse_qsl(url.query))))
        else:
            self._send(404, b"")

    do_HEAD = do_GET

    def _strain_files(self, query):
        found = []
        for path in sorted(self.server.folder.iterdir()):
            _, name, start, seconds = path.stem.split("-")
            if (
                name.startswith(query["detector"])
                and f"_{query['sample-rate']}KHZ" in name
                and int(query["start"]) - int(seconds) < int(start) < int(query["stop"])
            ):
                url = f"{self.server.url}/archive/{path.name}"
                found.append({"gps_start": int(start), "hdf5_url": url})
        return found

    def _page(self, url, results):
        query = dict(parse_qsl(url.query))
        page, pages = int(query.get("page", 1)), max(1, -(-len(results) // PAGE))
        after = f"{self.server.url}{url.path}?{urlencode(query | {'page': page + 1})}"
        answer = {"num_pages": pages, "next": after if page < pages else None}
        self._send(
            200, json.dumps(answer | {"results": results[(page - 1) * PAGE :][:PAGE]}).encode()
        )

    def _file(self, path, fault):
        content = path.read_bytes()
        first = int((self.headers["Range"] or "bytes=0-").removeprefix("bytes=").rstrip("-"))
        if fault == "damage":
            middle = len(content) // 2
            content = content[:middle] + bytes(100) + content[middle + 100 :]
        first = 0 if fault == "no ranges" else first
        status = 416 if first >= len(content) else 206 if first else 200
        self._send(status, content[first:], cut=fault == "cut")

    def _send(self, status, body, headers=(), cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass
