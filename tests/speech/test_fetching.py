"""`models fetch` against a hub on this machine, with and without Kokoro's speakers."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, file_download, hf_api

from common.errors import ModelError
from common.settings import Settings
from railqa.voice import Voice
from speech import system_voice
from speech.downloading import download
from speech.voices import fetch_voice

MODEL = "some/kokoro"
COMMIT = "0" * 40
TEMPLATE = "/{repo_id}/resolve/{revision}/{filename}"
KOKORO_RATE, SYSTEM_RATE = 24_000, 22_050


@pytest.fixture
def hub(kokoro, tmp_path_factory, monkeypatch):
    """Serves the files in `kokoro`, and lists those that were downloaded."""
    downloaded = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if self.path.startswith(f"/api/models/{MODEL}"):
                names = [file.relative_to(kokoro).as_posix() for file in kokoro.rglob("*.*")]
                files = [{"rfilename": name} for name in names]
                body = json.dumps({"id": MODEL, "sha": COMMIT, "siblings": files}).encode()
            elif self.path.startswith(f"/{MODEL}/resolve/"):
                name = self.path.split("/", 5)[5]
                body = (kokoro / name).read_bytes()
                downloaded.extend([name] * (self.command == "GET"))
            else:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", address + TEMPLATE)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield downloaded
        server.shutdown()


def rate_after_fetching(**settings):
    settings = Settings(**{"kokoro_model": MODEL} | settings)
    fetch_voice(settings, lambda *stage: None)
    return next(Voice(settings, list).speak("道岔")).rate


def test_kokoro_speaks_when_the_hub_has_its_speaker(hub, caplog):
    assert rate_after_fetching() == KOKORO_RATE
    assert "系统语音" not in caplog.text


def test_without_the_speaker_the_model_is_spared_and_the_advice_works(
    hub, kokoro, speaking, tmp_path_factory, caplog
):
    unpacked = (kokoro / "voices").rename(tmp_path_factory.mktemp("package") / "voices")
    assert rate_after_fetching() == SYSTEM_RATE
    assert hub == ["tokenizer.json"]
    assert "将使用系统语音" in caplog.text and "kokoro-js" in caplog.text
    with pytest.raises(ModelError, match="RAILQA_SPEAKER"):
        rate_after_fetching(voice="kokoro")
    assert rate_after_fetching(speaker=str(unpacked)) == KOKORO_RATE


def test_with_no_voice_at_all_fetching_names_the_program_to_install(hub, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(system_voice, "_WORKER", tmp_path / "absent.py")
    fetch_voice(Settings(kokoro_model="no/model"), lambda *stage: None)
    assert "无法下载模型“no/model”" in caplog.text and "apt install espeak-ng" in caplog.text


def test_progress_is_counted_in_bytes(hub, kokoro):
    stages = []
    download(MODEL, ["voices/*"], "下载", lambda *stage: stages.append(stage))
    size = (kokoro / "voices" / "zf_xiaoxiao.bin").stat().st_size
    assert (stages[0], stages[-1]) == (("下载", 0, size), ("下载", size, size))
