import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from photolore.settings import DEFAULT_IMAGE_MODEL
from tests.image_store import ImageStore, tiny_image_model


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "vision":
            item.add_marker(pytest.mark.vision)


@pytest.fixture(scope="session")
def dino():
    from photolore.vision.image_models import load_image_model

    return load_image_model(DEFAULT_IMAGE_MODEL)


@pytest.fixture
def encoder_on(dino):
    """Eyes with the real model, on a root of the test's own."""
    from photolore.vision.encoding import ModelEncoder
    from photolore.vision.roots import open_root

    return lambda root, seconds=15: ModelEncoder(dino, open_root(str(root), seconds))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        route = self.server.routes.get(self.path.partition("?")[0], 404)
        if callable(route):
            route(self)
        elif isinstance(route, int):
            self.start(route, {"Content-Length": 0})
        else:
            self.start(200, {"Content-Length": len(route)})
            self.wfile.write(route)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *arguments):
        """The client hangs up on purpose."""


@pytest.fixture
def server(monkeypatch):
    """A loopback web server. `routes` maps a path to content, a status or a function."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server(("127.0.0.1", 0), Handler) as server:
        server.routes, server.requests, server.ended = {}, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return tiny_image_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def _seaweed(tmp_path_factory):
    with ImageStore(tmp_path_factory.mktemp("s3")) as store:
        yield store


@pytest.fixture
def store(_seaweed, monkeypatch):
    """The session's S3 server, in good health, for this process and its children."""
    for name, value in _seaweed.variables.items():
        monkeypatch.setenv(name, value)
    yield _seaweed
    _seaweed.fault = None


@pytest.fixture
def tiny_encoder(store, tiny_model):
    from photolore.vision.encoding import ModelEncoder
    from photolore.vision.image_models import load_image_model
    from photolore.vision.roots import open_root

    return ModelEncoder(load_image_model(tiny_model), open_root(store.root, 5))
