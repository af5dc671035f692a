"""A real S3 server behind a proxy that fails on demand, and a cheap image model to go with it."""

import io
import json
import os
import random
import shutil
import subprocess
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from tests.support import free_port
from tests.workers import eventually

needs_s3 = pytest.mark.skipif(
    not (shutil.which("weed") and find_spec("s3fs")),
    reason="needs s3fs, and SeaweedFS's `weed` on the PATH: see .ci/run",
)
_KEY, _SECRET, _BUCKET = "photolore", "not-a-secret", "images"


def tiny_image_model(folder):
    """Save a DINOv2 with random weights, the same each time, and return it as `--image-model`."""
    import torch
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    Dinov2Model(Dinov2Config(**sizes, image_size=154)).save_pretrained(folder)
    return str(folder)


def jpeg(seed):
    """A small picture that differs with the seed."""
    from PIL import Image

    file = io.BytesIO()
    Image.frombytes("RGB", (8, 8), random.Random(seed).randbytes(192)).save(file, "JPEG")
    return file.getvalue()


class ImageStore:
    """SeaweedFS on loopback, as a context manager.

    A process with `environment` reads it as `--images store.root`. Set `fault` to an HTTP status
    for every request to get it, to "hang" for them to wait until `fault` changes, or to None.
    """

    root = f"s3://{_BUCKET}/photos"

    def __init__(self, folder):
        self._folder, self.port = folder, free_port()
        self.fault, self.requests = None, 0
        self._proxy = _Proxy(("127.0.0.1", 0), _Forwarder)
        self._proxy.store = self
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._proxy.server_port}",
            "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": _SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }
        self.environment = os.environ | self.variables

    def __enter__(self):
        self._folder.mkdir(parents=True, exist_ok=True)
        credentials = [{"accessKey": _KEY, "secretKey": _SECRET}]
        identity = {"name": _KEY, "credentials": credentials, "actions": ["Admin"]}
        (self._folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")] + [
            f"-{part}.port.grpc={free_port()}" for part in ("master", "volume", "filer", "s3")
        ]
        options = [
            *("-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0", "-s3.config=s3.json"),
            *("-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0"),
            *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", "-master.peers=none"),
        ]
        with (self._folder / "log").open("w") as log:
            command = ["weed", "server", *ports, *options]
            self._weed = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        threading.Thread(target=self._proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            eventually(self._make_bucket)
        except BaseException:
            self.__exit__()
            raise
        return self

    def _make_bucket(self):
        from botocore.exceptions import BotoCoreError
        from s3fs import S3FileSystem

        assert self._weed.poll() is None, (self._folder / "log").read_text()
        self._files = S3FileSystem(
            key=_KEY, secret=_SECRET, endpoint_url=f"http://127.0.0.1:{self.port}"
        )
        with suppress(OSError, BotoCoreError):
            self._files.makedirs(_BUCKET, exist_ok=True)
            self.put({"ready": b"."})
            return True

    def put(self, images):
        """Store contents by their `image` paths, whatever the fault."""
        contents = {f"{self.root}/{name}": content for name, content in images.items()}

        def stored():
            # Just after its start, SeaweedFS may drop a connection of its own.
            with suppress(OSError):
                self._files.pipe(contents)
                return True

        eventually(stored)

    def __exit__(self, *exception):
        self.fault = 503
        self._weed.kill()
        self._weed.wait()
        self._proxy.shutdown()
        self._proxy.server_close()


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *arguments):
        """Clients give up on a request that hangs."""


class _Forwarder(BaseHTTPRequestHandler):
    def do_GET(self):
        store = self.server.store
        store.requests += 1
        while (fault := store.fault) == "hang":
            threading.Event().wait(0.1)
        status, headers, body = fault, [("Content-Length", "0")], b""
        if not fault:
            with closing(HTTPConnection("127.0.0.1", store.port)) as upstream:
                upstream.request(self.command, self.path, headers=self.headers)
                answer = upstream.getresponse()
                status, headers, body = answer.status, answer.getheaders(), answer.read()
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_GET
