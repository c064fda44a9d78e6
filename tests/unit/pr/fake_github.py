"""A fake of GitHub's REST API on loopback, written from its documentation."""

import http.server
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

TOKEN = "ghp_madeUpForTests"
PULLS = "/repos/tensorflow/tensorflow/pulls"


@dataclass
class FakeGitHub:
    has_branch: object  # Whether the fork has a branch of that name.
    url: str = ""
    pulls: list = field(default_factory=list)
    replies: dict = field(default_factory=dict)  # By method: a status, headers and a body, once.

    def answer(self, method, url, headers, fields):
        if method in self.replies:
            return self.replies.pop(method)
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, {"message": "Bad credentials"}
        if (method, url.path) == ("GET", "/user"):
            return 200, {}, {"login": "sender"}
        if (method, url.path) == ("GET", PULLS):
            wanted = dict(parse_qsl(url.query)).items()
            return 200, {}, [pull for pull in self.pulls if wanted <= pull.items()]
        if (method, url.path) == ("POST", PULLS):
            return self._create(fields)
        for pull in self.pulls:
            if (method, url.path) == ("PATCH", f"{PULLS}/{pull['number']}"):
                pull.update(fields)
                return 200, {}, pull
        return 404, {}, {"message": "Not Found"}

    def _create(self, fields):
        owner, _, branch = fields["head"].partition(":")
        if owner != "sender" or not self.has_branch(branch):
            errors = [{"resource": "PullRequest", "field": "head", "code": "invalid"}]
            return 422, {}, {"message": "Validation Failed", "errors": errors}
        number = len(self.pulls) + 1
        page = f"https://github.example/tensorflow/tensorflow/pull/{number}"
        self.pulls.append({**fields, "number": number, "state": "open", "html_url": page})
        return 201, {}, self.pulls[-1]


@contextmanager
def serving(fake):
    class Handler(http.server.BaseHTTPRequestHandler):
        def reply(self):
            fields = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            status, headers, body = fake.answer(
                self.command, urlsplit(self.path), self.headers, fields
            )
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST = do_PATCH = reply  # noqa: N815

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        fake.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield fake
        finally:
            server.shutdown()
