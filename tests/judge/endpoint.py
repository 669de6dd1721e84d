import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.judge.judged import KEY, says


@contextmanager
def stand_in():
    """A stand-in for an OpenAI-compatible endpoint, which passes a text that says Friday.

    `first` are answered before that; `answer` takes a request, and may give another answer.
    """
    state = SimpleNamespace(requests=[], times=[], first=[], answer=lambda _body: None)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(body)
            state.times.append(time.time())
            state.path, state.authorization = self.path, self.headers["Authorization"]
            text = body["messages"][0]["content"].rpartition("<text>")[2]
            usual = says(f"I looked for a day.\nVERDICT: {'PASS' if 'Friday' in text else 'FAIL'}")
            status, content, headers = (
                state.first.pop(0) if state.first else state.answer(body) or usual
            )
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        given = {"URL": state.url, "MODEL": "stand-in", "KEY": KEY}
        state.variables = {f"HANDOFF_JUDGE_{name}": value for name, value in given.items()}
        yield state
        server.shutdown()
