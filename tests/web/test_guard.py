import json
import socket

import pytest

from photolore.errors import UsageError
from photolore.web import check_address
from tests.support import photolore

LABELED = {"id": "p", "concepts": []}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example:80", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_other_sites_can_neither_read_nor_write(served, headers):
    before = served.learned()
    served.post("/learn?wait", LABELED, 403, headers)
    for path in ("/status", "/metrics", "/review"):
        assert "Access-Control-Allow-Origin" not in served.get(path, 403, headers).headers
    assert served.learned() == before


@pytest.mark.parametrize("host", ["localhost:80", "LOCALHOST", "127.0.0.1:1", "[::1]:8080"])
def test_every_name_of_loopback_is_let_in(served, host):
    served.get("/status", 200, {"Host": host, "Origin": f"http://{host}"})


def test_a_link_to_the_page_opens_it_but_a_frame_does_not(served):
    page = served.get("/", 200, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    served.get("/", 403, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"})


@pytest.mark.parametrize(
    "given", [None, "Bearer wrong", "Bearer é", "Bearer", "a-long-random-text"]
)
def test_with_a_token_only_readiness_is_open(guarded, given):
    headers = {"Authorization": given} if given else {}
    guarded.get("/ready", 200, headers)
    for path in ("/", "/status", "/metrics", "/openapi.json", "/review", "/page/thumbnail"):
        assert "Bearer" in guarded.get(path, 401, headers).headers["WWW-Authenticate"]
    guarded.post("/learn", LABELED, 401, headers)
    assert guarded.learned() == 0


def test_the_token_opens_any_host_name_and_is_never_shown(guarded):
    headers = {"Host": "photos.example", "Authorization": f"bearer {guarded.token}"}
    shown = guarded.get("/status", 200, headers).body + guarded.get("/metrics").body
    assert guarded.token not in shown.decode() + guarded.log.read_text()


def test_json_logs_are_an_object_a_line(guarded):
    entries = [json.loads(line) for line in guarded.log.read_text().splitlines()]
    assert entries and all({"time", "level", "logger", "message"} <= set(e) for e in entries)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "photos.example"])
@pytest.mark.parametrize("token", [None, ""])
def test_any_other_address_needs_a_token(host, token):
    with pytest.raises(UsageError, match="needs a token"):
        check_address(host, token)


def test_a_port_in_use_is_a_wrong_call(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = photolore("serve", "--state", tmp_path, "--web-port", port, status=2, timeout=120)
    assert f"port {port}" in done.stderr and "in use" in done.stderr
