import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from railqa.accounts import Role
from ui.web.app import SECTIONS

ASK = {"question": "标准轨距"}
# The least role for each route. A route that is missing here fails the walk.
ROUTES = {
    None: ["GET /health"],
    Role.STAFF: [
        *("POST /api/ask", "POST /api/ratings", "POST /api/hear", "POST /api/say", "GET /api/voice"),
        *("GET /api/documents", "GET /api/points", "GET /api/points/{point_id}"),
        *("GET /v1/models", "POST /v1/chat/completions", "GET /metrics"),
        "GET /api/corrosion/template.csv",
    ],
    Role.TRAINER: [
        "GET /api/corrosion/report.html",
        *("GET /api/log", "POST /api/voice/fetch", "GET /api/questions-template.csv"),
        *("GET /api/runs/{run_id}/results.csv", "GET /api/runs/{run_id}/report.html"),
        *(
            f"GET /api/corpora/{{corpus_id}}/{name}"
            for name in ("sentences", "corpus.{format}", "model", "report")
        ),
        "PUT /api/corpora/{corpus_id}/sentences/{sentence_id}",
        "POST /api/corpora/{corpus_id}/sentences/{sentence_id}/open",
    ],
    Role.MAINTAINER: [
        *(
            "POST /api/points",
            "PUT /api/points/{point_id}",
            "DELETE /api/points/{point_id}",
            "POST /api/import",
        ),
        *("GET /api/template.csv", "GET /api/export.csv", "GET /api/glossary.csv"),
    ],
}


@pytest.fixture(scope="module")
def lan(serving):
    with serving(host="0.0.0.0") as site:
        site.railqa.voice.fetch = lambda progress: None
        yield site


@pytest.fixture(scope="module")
def visitors(lan):
    return {None: {}} | {role: lan.token(role) for role in Role}


def refusal(role, needed):
    if needed is None or (role and role.includes(needed)):
        return None
    return 403 if role else 401


def test_every_api_route_needs_its_role(lan, visitors):
    needs = {route: role for role, routes in ROUTES.items() for route in routes}
    described = lan.http.get("/api/openapi.json").json()["paths"]
    assert {f"{method.upper()} {path}" for path in described for method in described[path]} == set(needs)
    for route, needed in needs.items():
        method, path = re.sub(r"\{.*?\}", "1", route).split()
        for role, headers in visitors.items():
            status = lan.http.request(method, path, headers=headers).status_code
            assert (status if status in (401, 403) else None) == refusal(role, needed), (route, role)


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.path)
def test_every_gradio_handler_needs_its_pages_role(lan, visitors, section):
    events = lan.http.get(f"{section.path}config", headers=visitors[section.role]).json()["dependencies"]
    handlers = [event for event in events if event["backend_fn"]]
    assert len(handlers) > 4
    for role, headers in visitors.items():
        if not (status := refusal(role, section.role)):
            body = {"fn_index": handlers[0]["id"], "data": []}
            assert lan.http.post(
                f"{section.path}gradio_api/run/predict", json=body, headers=headers
            ).is_success
            continue
        assert lan.http.get(section.path, headers=headers).headers["location"].startswith("/login")
        for handler in handlers:
            body = {"fn_index": handler["id"], "data": [""] * len(handler["inputs"])}
            for route in ("run/predict", "queue/join", f"call/{handler['api_name']}", "upload"):
                response = lan.http.post(f"{section.path}gradio_api/{route}", json=body, headers=headers)
                assert response.status_code == status, (route, role)


def test_no_route_serves_the_database_a_backup_or_an_upload(lan, visitors):
    headers = visitors[Role.MAINTAINER]
    (upload,) = lan.http.post(
        "/maintainer/gradio_api/upload", files={"files": ("a.csv", b"x")}, headers=headers
    ).json()
    for path in (upload, lan.railqa.store.database.path, lan.railqa.knowledge.backup_here()):
        for section in SECTIONS:
            for route in ("gradio_api/file=", "gradio_api/file/", "static/", "assets/", "ui/"):
                response = lan.http.get(f"{section.path}{route}{path}", headers=headers)
                assert response.status_code in (403, 404), response.url
    assert (
        lan.http.post("/gradio_api/upload", files={"files": ("a", b"x")}, headers=headers).status_code == 404
    )


def test_an_upload_cannot_be_swapped_for_a_file_on_the_server(site):
    own = site.railqa.store.home / "own.csv"
    own.write_text("text\n服务器上的文件。", "utf-8")
    (uploaded,) = site.http.post(
        "/maintainer/gradio_api/upload", files={"files": ("a.csv", "text\n上传的。")}
    ).json()
    events = site.http.get("/maintainer/config").json()["dependencies"]
    preview = next(event for event in events if event["backend_fn"] and event["targets"][0][1] == "upload")

    def previewed(path, **meta):
        body = {"fn_index": preview["id"], "data": [[{"path": str(path), **meta}], "", "", ""]}
        return site.http.post("/maintainer/gradio_api/run/predict", json=body).text

    meta = {"_type": "gradio.FileData"}
    assert "上传的。" in previewed(uploaded, meta=meta)
    for path in (own, Path(uploaded).parent / os.path.relpath(own, Path(uploaded).parent)):
        assert "不接受" in previewed(path, meta=meta) and "不接受" in previewed(path)


def test_an_input_that_names_a_url_is_not_fetched(site):
    events = site.http.get("/config").json()["dependencies"]
    handler = next(event for event in events if event["backend_fn"] and len(event["inputs"]) == 1)
    file = {"path": f"{site.url}/health", "meta": {"_type": "gradio.FileData"}}
    response = site.http.post("/gradio_api/run/predict", json={"fn_index": handler["id"], "data": [file]})
    assert (response.status_code, "不接受网址" in response.json()["message"]) == (400, True)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:7860", "Origin": "http://localhost:7860"}, 200),
        ({"Host": "[::1]:7860"}, 200),
        ({"Host": "rebound.example"}, 401),
        ({"Host": "127.0.0.1.example"}, 401),
        ({"X-Forwarded-For": "127.0.0.1"}, 401),
        ({"Forwarded": "for=127.0.0.1"}, 401),
        ({"X-Real-IP": "127.0.0.1"}, 401),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_only_a_direct_request_from_this_machine_is_local(site, headers, status):
    assert site.http.post("/api/ask", json=ASK, headers=headers).status_code == status
    assert site.http.get("/maintainer/config", headers=headers).status_code == status


def test_open_asking_opens_nothing_else(serving):
    with serving(host="0.0.0.0", open_asking=True, names=("depot.example",)) as site:
        for host, status in (("192.0.2.1:7860", 200), ("depot.example", 200), ("rebound.example", 401)):
            assert site.http.post("/api/ask", json=ASK, headers={"Host": host}).status_code == status
        for path in ("/api/log", "/api/export.csv", "/trainer/config"):
            assert site.http.get(path).status_code == 401


def test_a_revoked_token_stops_at_once(lan):
    headers, before = lan.token(Role.STAFF), lan.railqa.accounts.tokens()
    assert lan.http.post("/api/ask", json=ASK, headers=headers).is_success
    name = lan.railqa.accounts.holder(headers["Authorization"].split()[1]).name
    lan.railqa.accounts.revoke(next(token.id for token in before if token.account == name))
    assert lan.http.post("/api/ask", json=ASK, headers=headers).status_code == 401


def test_sign_in_attempts_are_limited_even_in_parallel(lan):
    lan.railqa.accounts.add("guessed", "long enough", Role.STAFF)

    def attempt(password):
        return lan.http.post("/login", data={"name": "Guessed", "password": password}).status_code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(attempt, ["wrong"] * 8)) == [401] * 5 + [429] * 3
    assert attempt("long enough") == 429


def test_oversized_requests_are_refused_with_or_without_a_length(site):
    assert site.http.post("/api/ask", content=b" " * (2**20 + 1)).status_code == 413
    assert site.http.post("/api/ask", content=iter([b" " * 2**20, b" "])).status_code == 413
