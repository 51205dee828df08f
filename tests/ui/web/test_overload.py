import socket
from contextlib import ExitStack, contextmanager, suppress

import pytest
from fastapi import HTTPException

from ui.api import lanes

ASK = {"question": "标准轨距"}


@contextmanager
def full(lane):
    with ExitStack() as places:
        with suppress(HTTPException):
            while True:
                places.enter_context(lane.place())
        yield


@pytest.mark.parametrize(
    ("lane", "path", "body"),
    [
        (lanes.REQUESTS, "/api/ask", ASK),
        (lanes.ASKING, "/api/ask", ASK),
        (lanes.ASKING, "/v1/chat/completions", {"messages": [{"role": "user", "content": "标准轨距"}]}),
        (lanes.PAGES, "/gradio_api/run/predict", {}),
        (lanes.HEARING, "/api/hear", {}),
        (lanes.SPEAKING, "/api/say", {"text": "好"}),
        (lanes.SIGNING_IN, "/login", {}),
    ],
)
def test_a_full_lane_refuses_and_leaves_the_others_open(site, lane, path, body):
    with full(lane):
        refused = site.http.post(path, json=body)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert "人太多" in refused.json()["message"]
        assert site.http.post("/api/ask", json=ASK).is_success == (lane not in (lanes.REQUESTS, lanes.ASKING))
    assert site.http.post("/api/ask", json=ASK).is_success


def test_failed_requests_give_their_places_back(site):
    assert {site.http.post("/api/say", json={"text": ""}).status_code for _ in range(10)} == {400}


def test_a_request_that_stops_halfway_is_ended(site, monkeypatch):
    monkeypatch.setattr("ui.api.gate.SILENT_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", site.http.base_url.port), timeout=60) as client:
        client.sendall(b"POST /api/ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert client.recv(100).startswith(b"HTTP/1.1 408")
