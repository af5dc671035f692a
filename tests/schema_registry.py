"""A stand-in for the calls of Confluent's schema registry API that serializers make.

With TEST_SCHEMA_REGISTRY set to the URL of a real registry, it passes every call on to that.
"""

import json
import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.error import HTTPError
from urllib.request import Request, urlopen

CONTENT = {"Content-Type": "application/vnd.schemaregistry.v1+json"}


class SchemaRegistry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.is_down = False
        self._schemas, self._subjects = [], {}
        Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def answer(self, path, body):
        if real := os.environ.get("TEST_SCHEMA_REGISTRY"):
            try:
                with urlopen(Request(real + path, body or None, CONTENT)) as got:
                    return got.status, got.read()
            except HTTPError as error:
                return error.code, error.read()
        status, answer = self._answer(path.partition("?")[0], body and json.loads(body))
        return status, json.dumps(answer).encode()

    def _answer(self, path, schema):
        if found := re.fullmatch(r"/schemas/ids/(\d+)", path):
            if 0 < int(found[1]) <= len(self._schemas):
                return 200, self._schemas[int(found[1]) - 1]
            return 404, {"error_code": 40403, "message": "Schema not found"}
        if found := re.fullmatch(r"/subjects/([^/]+)/versions(?:/(\d+))?", path):
            versions = self._subjects.setdefault(found[1], [])
            if not found[2]:
                self._schemas += [schema] * (schema not in self._schemas)
                versions.append(self._schemas.index(schema) + 1)
                return 200, {"id": versions[-1]}
            schema_id = versions[int(found[2]) - 1]
            named = {"subject": found[1], "version": int(found[2]), "id": schema_id}
            return 200, self._schemas[schema_id - 1] | named
        return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.server.is_down:
            return  # which closes the connection
        status, answer = self.server.answer(self.path, body)
        self.send_response(status)
        for name, value in (CONTENT | {"Content-Length": len(answer)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
