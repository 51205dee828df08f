import json
import os
import shutil
import subprocess
import sys
import wave
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from common.errors import InputError
from railqa.facade import RailQA
from railqa.voice import Voice
from speech.sound import Sound
from tests.speech.conftest import POINTS, hearing, question, speaking, spoken  # noqa: F401
from ui.cli.speech import app

# ruff: noqa: F811
QUESTION = "铁路的标准轨距是多少"


@pytest.fixture
def home(tmp_path, monkeypatch):
    rows = [f"{point.id},{point.document},{point.clause},{point.text}" for point in POINTS]
    (tmp_path / "points.csv").write_text("\n".join(["id,document,clause,text", *rows]), encoding="utf-8")
    with RailQA.open(tmp_path / "home") as assistant:
        assistant.knowledge.import_files([tmp_path / "points.csv"])
    monkeypatch.setenv("RAILQA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("RAILQA_WHISPER_MODEL", "openai/whisper-tiny")
    monkeypatch.setenv("RAILQA_VOICE", "system")


class DeviceError(Exception):
    pass


@pytest.fixture
def devices(monkeypatch):
    """Stands for the microphone, which hears `waiting` and then Ctrl+C, and for the loudspeaker."""
    fake = SimpleNamespace(PortAudioError=DeviceError, waiting=np.zeros(0), played=[], wait=lambda: None)

    def read(frames):
        if len(fake.waiting) < frames:
            raise KeyboardInterrupt
        block, fake.waiting = fake.waiting[:frames], fake.waiting[frames:]
        return block.astype(np.float32)[:, None], False

    fake.InputStream = lambda **options: nullcontext(SimpleNamespace(read=read))
    fake.play = lambda samples, rate: fake.played.append(len(samples) / rate)
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    return fake


def refuse(*arguments, **options):
    raise DeviceError("Device unavailable")


def railqa(*arguments, stdin="", **environment):
    return subprocess.run(
        [sys.executable, "-c", "from ui.cli import main; main()", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
    )


def test_hear_prints_one_line_for_each_file_whatever_it_holds(home, hearing, question, tmp_path):
    (tmp_path / "silence.wav").write_bytes(Sound(np.zeros(16_000, np.float32), 16_000).wav())
    (tmp_path / "empty.wav").touch()
    result = railqa("hear", question, tmp_path / "silence.wav", tmp_path / "empty.wav", question)
    assert result.stdout.splitlines() == [QUESTION, "", "", QUESTION]
    assert "silence.wav：没有听清" in result.stderr and "empty.wav”是空的" in result.stderr
    assert result.returncode == 2


def test_hear_without_a_model_says_how_to_get_one(home, question):
    result = railqa("hear", question, RAILQA_WHISPER_MODEL="no/model")
    assert result.returncode == 2
    assert "railqa models fetch" in result.stderr and "Traceback" not in result.stderr


def test_say_takes_text_that_starts_with_a_minus_sign(home, speaking, tmp_path):
    result = railqa("say", "-2~+4mm", "--out", tmp_path / "out.wav")
    assert (result.returncode, result.stdout) == (0, "")
    with wave.open(str(tmp_path / "out.wav")) as file:
        assert file.getnframes() > file.getframerate()


def test_an_audio_request_is_answered(home, hearing, question):
    reply = json.loads(railqa("ask", "--jsonl", stdin=json.dumps({"audio": str(question)})).stdout)
    assert reply["heard"] == QUESTION
    assert "1435mm" in reply["answer"]


def test_listen_hears_answers_and_speaks(home, hearing, speaking, spoken, devices):
    devices.waiting = np.pad(spoken, 3 * 16_000)
    result = CliRunner().invoke(app, ["listen"])
    asked, answer = result.stdout.splitlines()
    assert (result.exit_code, asked) == (0, f"问：{QUESTION}")
    assert "1435mm" in answer and answer.endswith("出自《线路常识》第1条。")
    assert sum(devices.played) > 3


def test_listen_obeys_spoken_commands_and_writes_on_when_the_speaker_fails(home, devices, monkeypatch):
    said = iter(["道岔由什么组成", "", "读全文。", "再说一遍", "退出", "不该问到这里"])
    monkeypatch.setattr(Voice, "listen", lambda self: next(said))
    devices.play = refuse
    result = CliRunner().invoke(app, ["listen"])
    short, whole, again = (line for line in result.stdout.splitlines() if line.startswith("答："))
    assert "转辙器" in short and POINTS[1].text in whole and again == short
    assert "没有听清" in result.stderr and "请检查" in result.stderr
    assert list(said) == ["不该问到这里"]


def test_listen_says_when_a_question_is_too_long_and_goes_on(home, hearing, spoken, devices, monkeypatch):
    monkeypatch.setattr("speech.microphone.LONGEST_SECONDS", 4)
    devices.waiting = np.tile(spoken, 3)
    result = CliRunner().invoke(app, ["listen"])
    assert (result.exit_code, result.stdout) == (0, "")
    assert "秒。请把问题说得简短些" in result.stderr and result.stderr.count("请提问") == 2


def test_eval_hears_the_audio_column_and_names_a_bad_file(home, hearing, question, tmp_path):
    shutil.copyfile(question, tmp_path / "问题.flac")
    (tmp_path / "silence.wav").write_bytes(Sound(np.zeros(16_000, np.float32), 16_000).wav())
    (tmp_path / "q.csv").write_text("audio,ids\n问题.flac,p1\nsilence.wav,p2\n", encoding="utf-8")
    assert json.loads(railqa("eval", tmp_path / "q.csv", "--json").stdout)["hit@1"] == 0.5
    (tmp_path / "silence.wav").write_text("not sound")
    result = railqa("eval", tmp_path / "q.csv")
    assert result.returncode == 2 and "silence.wav”已损坏" in result.stderr


def test_a_refused_microphone_is_named(home, hearing, devices):
    devices.InputStream = refuse
    with pytest.raises(InputError, match="无法使用麦克风"):
        CliRunner().invoke(app, ["listen"], catch_exceptions=False)
