import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from railqa import ModelError
from speech.recordings import read_recording
from speech.sound import HEARING_RATE, Sound

QUESTION = Path(__file__).parents[2] / "speech" / "gauge_question.flac"
COUNT_SOUNDS = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  played.push(this.buffer.duration);
  start.call(this, when);
};
"""


def quiet(seconds):
    return np.zeros(int(seconds * HEARING_RATE), np.float32)


@pytest.fixture(scope="module")
def hearing(site):
    if not site.railqa.voice.ready():
        pytest.skip("whisper-tiny is absent: RAILQA_WHISPER_MODEL=openai/whisper-tiny railqa models fetch")
    return site


@pytest.fixture(scope="module")
def microphone(launch, tmp_path_factory):
    """A browser whose microphone plays the spoken question."""
    path = tmp_path_factory.mktemp("microphone") / "question.wav"
    path.write_bytes(
        Sound(np.concatenate([quiet(1), read_recording(QUESTION), quiet(30)]), HEARING_RATE).wav()
    )
    flags = ("--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream")
    with launch(*flags, f"--use-file-for-fake-audio-capture={path}%noloop") as browser:
        yield browser


def talk(page):
    expect(page.locator(".welcome")).to_be_visible()
    page.locator("#talk").click()
    return page.locator("#voice-note")


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
def test_one_press_hears_answers_and_speaks(hearing, microphone, visit):
    page = visit(hearing.url, microphone, COUNT_SOUNDS)
    with page.expect_request("**/api/say", timeout=60_000) as spoken:
        talk(page)
    expect(page.locator(".asked")).to_contain_text("轨距")
    expect(page.locator(".answer")).to_contain_text("1435mm")
    assert spoken.value.post_data_json["text"].endswith("1435mm。出自《线路规则》（2024年版）第1条。")
    page.wait_for_function("played.reduce((sum, seconds) => sum + seconds, 0) > 2")

    heard = page.locator(".asked span").inner_text()
    page.get_by_text("修改").click()
    expect(page.get_by_label("问题")).to_have_value(heard)
    page.keyboard.press("Enter")
    expect(page.locator(".asked span")).to_have_text([heard, heard])


def test_playing_starts_before_the_rest_is_synthesised_and_a_failing_voice_leaves_the_text(
    site, visit, monkeypatch
):
    released = threading.Event()

    def speak(text):
        if released.is_set():
            raise ModelError("没有语音。")
        yield Sound(quiet(0.5), HEARING_RATE)
        released.wait(30)

    monkeypatch.setattr(site.railqa.voice, "speak", speak)
    page = visit(site.url, script=COUNT_SOUNDS)
    page.locator(".welcome .choice").first.click()
    page.get_by_text("读全文").click()
    page.wait_for_function("played.length > 0", timeout=15_000)
    released.set()
    page.get_by_text("朗读").click()
    expect(page.locator("#notice")).to_contain_text("无法朗读，请看文字。没有语音。")
    expect(page.locator(".answer")).to_be_visible()


def test_silence_submits_nothing(hearing, microphone, visit):
    page = visit(hearing.url, microphone, "navigator.mediaDevices.getUserMedia = " + SILENT_MICROPHONE)
    asked = hearing.railqa.log.recent()
    note = talk(page)
    expect(page.locator("#talk")).to_have_attribute("data-state", "listening")
    page.wait_for_timeout(1000)
    page.locator("#talk").click()
    expect(note).to_contain_text("没有听清")
    assert (page.locator(".exchange").count(), hearing.railqa.log.recent()) == (0, asked)


SILENT_MICROPHONE = """async () => {
  const context = new AudioContext(), output = context.createMediaStreamDestination();
  const source = new ConstantSourceNode(context, {offset: 0});
  source.connect(output);
  source.start();
  return output.stream;
}"""


def test_an_overlong_recording_is_not_sent(hearing, microphone, visit):
    page = visit(hearing.url, microphone)
    note = talk(page)
    expect(page.locator("#talk")).to_have_attribute("data-state", "listening")
    page.evaluate(
        "() => { const now = performance.now.bind(performance); performance.now = () => now() + 61000; }"
    )
    expect(note).to_contain_text("超过了 60 秒")
    expect(page.locator(".exchange")).to_have_count(0)


def test_a_refused_microphone_and_plain_http_are_explained(hearing, launch, serving, visit):
    flags = ("--use-fake-device-for-media-stream", "--deny-permission-prompts", "--no-proxy-server")
    with (
        launch(*flags, "--host-resolver-rules=MAP depot.test 127.0.0.1") as browser,
        serving(open_asking=True, names=("depot.test",)) as named,
    ):
        expect(talk(visit(hearing.url, browser))).to_contain_text("麦克风被拒绝了")
        expect(talk(visit(named.url.replace("127.0.0.1", "depot.test"), browser))).to_contain_text(
            "不是 HTTPS"
        )


def test_a_missing_model_is_offered_and_fetched_with_progress(serving, visit, monkeypatch):
    seen = threading.Event()
    with serving(settings={"whisper_model": "nobody/no-such-model"}) as site:

        def fetch(progress):
            progress("下载语音模型", 1, 4)
            seen.wait(30)
            monkeypatch.setattr(site.railqa.voice, "ready", lambda: True)

        monkeypatch.setattr(site.railqa.voice, "fetch", fetch)
        page = visit(site.url)
        note = talk(page)
        expect(note).to_contain_text("还没有语音识别模型")
        note.get_by_role("button").click()
        expect(note.locator("progress")).to_have_attribute("value", "0.25")
        seen.set()
        expect(note).to_contain_text("已就绪")
        page.close()


def test_speech_through_the_api(hearing):
    http = hearing.http
    assert "轨距" in http.post("/api/hear", content=QUESTION.read_bytes()).json()["heard"]
    for recording, message in (
        (b"", "空的"),
        (b"not audio", "损坏"),
        (Sound(quiet(62), HEARING_RATE).wav(), "60 秒"),
    ):
        response = http.post("/api/hear", content=recording)
        assert (response.status_code, message in response.json()["message"]) == (400, True)
    assert http.post("/api/say", json={"text": "", "stream": True}).status_code == 400
    if shutil.which("espeak-ng"):
        assert len(read_recording(http.post("/api/say", json={"text": "1435mm"}).content)) > HEARING_RATE
