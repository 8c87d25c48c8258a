"""A threaded JSON server, which stands in for a web framework in the Python services."""

import json
import os
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROUTES = []


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def route(pattern):
    """Each `*` of "GET /cards/*" becomes an argument, and so does each field of the body."""

    def register(handler):
        ROUTES.append((re.compile(pattern.replace("*", "([^/]+)")), handler))
        return handler

    return register


def log(error):
    print(repr(error), file=sys.stderr)


def answer(request, body):
    try:
        for pattern, handler in ROUTES:
            if match := pattern.fullmatch(request):
                return handler(*match.groups(), **body)
        raise Refusal(404, "no such route")
    except Refusal as refusal:
        return refusal.status, {"error": str(refusal)}
    except Exception as error:
        log(error)
        return 500, {"error": "internal error"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # Headers and body leave in one packet.

    def respond(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, body = answer(f"{self.command} {self.path}", json.loads(sent or "{}"))
        content = json.dumps(body).encode()
        self.send_response_only(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = respond


class Server(ThreadingHTTPServer):
    request_queue_size = 64


def serve():
    Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
