import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from common.errors import InputError, ModelError
from common.settings import Settings
from knowledge_base.point import Point
from qa.reply import NOT_COVERED, Choice, Match, Reply
from railqa.voice import Voice
from speech import system_voice
from speech.sound import Sound

TABLE = Point(
    "t", "容许偏差如下：\n| 项目 | 偏差 |\n| --- | --- |\n| 轨距 | ±1mm |", "维修规则", clause="第3条"
)


def test_the_system_voice_writes_a_wav_file(speaking, tmp_path):
    speaking.say("标准轨距为1435mm。", tmp_path / "答案.wav")
    with wave.open(str(tmp_path / "答案.wav")) as file:
        assert 2 < file.getnframes() / file.getframerate() < 8
        assert np.frombuffer(file.readframes(10**6), "<i2").std() > 500


def test_several_people_each_get_their_own_words(speaking):
    def length(text):
        return len(Sound.join(list(speaking.speak(text))).samples)

    texts = ["道岔" * count for count in (1, 2, 3, 4)] * 2
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(length, texts)) == [length(text) for text in texts[:4]] * 2


def test_the_pace_is_kept_when_espeak_is_slow_to_take_it_up(speaking, tmp_path, monkeypatch):
    usual = next(speaking.speak("道岔道岔")).seconds
    # A busy espeak-ng that is told to stop forgets the rate that it was about to set.
    (tmp_path / "worker.py").write_text(
        "import runpy\n"
        "from pyttsx3.drivers import _espeak\n"
        "_espeak.IsPlaying = lambda: True\n"
        "_espeak.Cancel = lambda: _espeak.SetParameter(_espeak.RATE, 200, 0)\n"
        f"runpy.run_path({str(system_voice._WORKER)!r}, run_name='__main__')\n"
    )
    monkeypatch.setattr(system_voice, "_WORKER", tmp_path / "worker.py")
    assert next(speaking.speak("道岔道岔")).seconds == usual


def test_the_first_piece_comes_before_the_rest_is_synthesised(speaking, monkeypatch):
    asked = []
    synthesise = system_voice.SystemVoice.synthesise
    monkeypatch.setattr(
        system_voice.SystemVoice,
        "synthesise",
        lambda self, words: asked.append(words) or synthesise(self, words),
    )
    assert next(speaking.speak("不小于5m。" + "其余的话很长。" * 50)).seconds > 0.5
    assert asked == ["不小于五米。"]


@pytest.mark.parametrize("worker", ["raise SystemExit(1)", "import time; time.sleep(60)", "pass"])
def test_a_system_voice_that_fails_or_hangs_names_the_remedy(tmp_path, monkeypatch, worker):
    (tmp_path / "worker.py").write_text(worker)
    monkeypatch.setattr(system_voice, "_WORKER", tmp_path / "worker.py")
    monkeypatch.setattr(system_voice, "_TIMEOUT_SECONDS", 0.5)
    with pytest.raises(ModelError, match="espeak-ng"):
        next(Voice(Settings(voice="system"), list).speak("道岔"))


def test_kokoro_is_used_when_its_files_are_present(kokoro):
    voice = Voice(Settings(kokoro_model=str(kokoro)), list)
    (sound,) = voice.speak("无砟2m。")
    assert "".join(chr(int(code)) for code in sound.samples if code).replace(" ", "") == "u↗ꭧa↓lja↓ŋmi↓."
    assert all(piece.rate == 24_000 for piece in voice.speak("W" * 200 + "嗯㐂"))


def test_without_its_speaker_kokoro_gives_way_unless_it_was_asked_for(speaking, kokoro):
    settings = {"kokoro_model": str(kokoro), "speaker": "nobody"}
    assert next(Voice(Settings(**settings), list).speak("道岔")).rate == 22_050
    with pytest.raises(ModelError, match="RAILQA_SPEAKER"):
        next(Voice(Settings(voice="kokoro", **settings), list).speak("道岔"))


def test_a_damaged_kokoro_is_named(kokoro):
    (kokoro / "onnx" / "model.onnx").write_text("half a download")
    with pytest.raises(ModelError, match="已损坏"):
        next(Voice(Settings(kokoro_model=str(kokoro)), list).speak("道岔"))


@pytest.mark.parametrize(
    ("text", "cause"), [("", "没有可以朗读"), (" ★。", "没有可以朗读"), ("轨" * 10_001, "最多")], ids=range(3)
)
def test_text_that_cannot_be_said_writes_no_file(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        Voice(Settings(), list).say(text, tmp_path / "out.wav")
    assert not (tmp_path / "out.wav").exists()


def test_the_short_answer_comes_first_and_then_the_source():
    reply = Reply("answered", "轨距…±1mm", (Match(TABLE, 0.9),))
    assert Voice.script(reply) == "轨距，±1mm。出自《维修规则》第3条。"
    assert (
        Voice.script(reply, whole=True) == "容许偏差如下：\n项目：轨距，偏差：±1mm。出自《维修规则》第3条。"
    )


def test_a_refusal_names_no_source_and_a_question_back_lists_its_choices():
    assert Voice.script(Reply("not_covered", NOT_COVERED, (Match(TABLE, 0.1),)), whole=True) == NOT_COVERED
    choices = (Choice("200km/h", TABLE), Choice("350km/h", TABLE))
    assert (
        Voice.script(Reply("clarify", "哪种线路？", choices=choices))
        == "哪种线路？第1，200km/h。第2，350km/h。"
    )
