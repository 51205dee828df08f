import openai
import pytest


def test_asking_with_a_conversation_and_rating_the_reply(site):
    def ask(question):
        return site.http.post("/api/ask", json={"question": question, "conversation": "a"}).json()

    offered = ask("曲线超高最大值是多少")
    assert offered["status"] == "clarify"
    reply = ask("第二个")
    assert (reply["status"], reply["matches"][0]["id"]) == ("answered", offered["choices"][1]["id"])
    assert site.http.post("/api/ratings", json={"entry": reply["entry"], "correct": False}).status_code == 204
    (logged,) = site.http.get("/api/log").json()
    assert (logged["question"], logged["correct"]) == ("曲线超高最大值是多少", False)
    assert 'railqa_questions_total{status="clarify"}' in site.http.get("/metrics").text


@pytest.mark.parametrize(
    "body",
    [b"", b"[", b"[]", b'{"question": ""}', b'{"question": 1}', b'{"audio": "a.wav"}', b"\xff\xfe\x00"],
)
def test_a_bad_request_gets_a_message(site, body):
    response = site.http.post("/api/ask", content=body)
    assert (response.status_code, response.json()["status"]) == (400, "error")


def test_broken_unicode_is_no_server_error(site):
    json = {"Content-Type": "application/json"}
    for path, body in (
        ("/api/ask", r'{"question": "轨距\ud800", "conversation": "\ud800"}'),
        ("/api/points", r'{"text": "\ud800"}'),
        ("/api/ratings", r'{"entry": "\ud800", "correct": true}'),
        ("/v1/chat/completions", r'{"messages": [{"role": "user", "content": "轨距\ud800"}]}'),
    ):
        assert site.http.post(path, content=body, headers=json).status_code < 500


def test_a_point_is_added_edited_and_withdrawn(site):
    point = site.http.post("/api/points", json={"id": "甲/1", "text": "轨缝为8mm。", "title": "轨缝"}).json()
    edited = point | {"text": "轨缝为9mm。"}
    assert site.http.put("/api/points/甲/1", json=edited).status_code == 200
    assert site.http.put("/api/points/甲/1", json=edited).status_code == 409
    assert site.http.get("/api/points", params={"q": "轨缝"}).json()["points"][0]["text"] == "轨缝为9mm。"
    assert "9mm" in site.http.post("/api/ask", json={"question": "轨缝"}).json()["answer"]
    assert site.http.delete("/api/points/甲/1").status_code == 204
    assert site.http.get("/api/points/甲/1").status_code == 404


def test_an_import_and_its_dry_run(site):
    files = [("files", ("../桥梁.csv", "标题,内容\n桥面净宽,桥面净宽为5m。\n".encode("gbk")))]
    for dry_run in (True, False):
        report = site.http.post("/api/import", files=files, data={"dry_run": dry_run, "train": False}).json()
        assert (report["counts"]["added"], report["training"]) == (1, False)
        assert site.railqa.knowledge.search("桥面").total == (not dry_run)
    assert site.http.post("/api/import", files={"files": ("a.pdf", b"no")}).status_code == 400


def test_the_official_openai_client(site):
    with openai.OpenAI(base_url=f"{site.url}/v1", api_key="unused") as client:
        assert [model.id for model in client.models.list()] == ["railqa"]
        messages = [
            {"role": "system", "content": "你是助手"},
            {"role": "user", "content": "曲线超高最大值是多少"},
        ]
        asked_back = (
            client.chat.completions.create(model="railqa", messages=messages).choices[0].message.content
        )
        messages += [
            {"role": "assistant", "content": asked_back},
            {"role": "user", "content": [{"type": "text", "text": "无砟的"}]},
        ]
        whole = client.chat.completions.create(model="railqa", messages=messages).choices[0].message.content
        assert "175mm" in whole and whole.endswith("第3条")
        chunks = list(client.chat.completions.create(model="railqa", messages=messages, stream=True))
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole
        assert chunks[-1].choices[0].finish_reason == "stop"
        with pytest.raises(openai.BadRequestError, match="没有 role 为 user"):
            client.chat.completions.create(model="railqa", messages=messages[:1])
