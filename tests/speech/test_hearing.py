import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from common.errors import InputError, ModelError
from common.model_files import local_model, prepared_folder
from common.settings import Settings
from knowledge_base.point import Point
from railqa.voice import Voice
from speech.detection import stretches_of_speech
from speech.microphone import first_utterance
from speech.recogniser import Guess
from speech.whisper_recogniser import WhisperRecogniser
from tests.speech.noises import noise_clips

QUESTION = "铁路的标准轨距是多少"


@pytest.mark.parametrize(
    ("first", "repeats"),
    [
        ("道岔是什么，道岔是什么", True),
        ("道岔是什么到岔是什么", True),
        ("铁路的标准轨距是多少贴入的标准轨距是多少", True),
        ("铁路的标准轨距是多少铁路的标准轨距是多", True),
        ("有砟轨道和无砟轨道有什么区别", False),
        ("轨距是1435还是1435.5", False),
    ],
)
def test_a_repeat_in_any_spelling_is_heard_again_in_the_full_window(hearing, monkeypatch, first, repeats):
    monkeypatch.setattr(
        "speech.whisper_recogniser._Model._decode_window",
        lambda self, speech, seconds: [Guess(QUESTION if seconds == 30 else first, 0)],
    )
    (guess,) = WhisperRecogniser("openai/whisper-tiny").recognise(np.zeros(16_000, np.float32))
    assert guess.text == (QUESTION if repeats else first)


def test_no_noise_becomes_a_question(hearing):
    heard = {name: hearing.hear(clip.wav()) for name, clip in noise_clips().items()}
    assert len(heard) == 20
    assert {name: text for name, text in heard.items() if text} == {}


def test_a_question_amid_long_silence_is_heard(hearing, spoken, encode):
    assert hearing.hear(encode([np.pad(spoken, 25 * 16_000)])) == QUESTION


def test_long_speech_is_cut_to_what_whisper_can_take(spoken):
    seconds = [len(stretch) / 16_000 for stretch in stretches_of_speech(np.tile(spoken, 20))]
    assert max(seconds) <= 30 < sum(seconds)


def test_several_people_are_heard_at_once(hearing, question):
    voice = Voice(Settings(whisper_model="openai/whisper-tiny"), list)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(voice.hear, [question] * 4)) == [QUESTION] * 4


def test_a_new_term_is_heard_as_soon_as_the_knowledge_has_it(hearing, question, monkeypatch):
    monkeypatch.setattr(WhisperRecogniser, "recognise", lambda self, speech: [Guess("运输扣件", 0)])
    knowledge = [[]]
    voice = Voice(Settings(whisper_model="openai/whisper-tiny"), lambda: knowledge[-1])
    assert voice.hear(question) == "运输扣件"
    knowledge.append([Point(str(number), "芸舒扣件用于桥上。") for number in range(200)])
    assert voice.hear(question) == "芸舒扣件"


def test_a_copied_model_folder_works_and_a_damaged_one_is_named(hearing, question, tmp_path):
    folder = shutil.copytree(prepared_folder("openai/whisper-tiny"), tmp_path / "模型")
    assert Voice(Settings(whisper_model=str(folder)), list).hear(question) == QUESTION
    (folder / "model.bin").write_bytes(b"\x06\0\0\0")
    with pytest.raises(ModelError, match="已损坏"):
        Voice(Settings(whisper_model=str(folder)), list).hear(question)


def test_a_checkpoint_folder_is_converted_by_fetch(question, tmp_path, monkeypatch):
    checkpoint = local_model("openai/whisper-tiny")
    if checkpoint is None:
        pytest.skip("whisper-tiny is absent: RAILQA_WHISPER_MODEL=openai/whisper-tiny railqa models fetch")
    monkeypatch.setenv("RAILQA_CACHE", str(tmp_path))
    voice = Voice(Settings(whisper_model=str(checkpoint), voice="system"), list)
    assert not voice.ready()
    stages = []
    voice.fetch(lambda *stage: stages.append(stage))
    assert stages[-1] == ("转换语音识别模型", 1, 1)
    assert voice.hear(question) == QUESTION


def test_a_folder_without_a_model_is_refused_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setenv("RAILQA_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ModelError, match="不是完整的 Whisper"):
        Voice(Settings(whisper_model=str(tmp_path)), list).fetch()
    assert list((tmp_path / "cache").iterdir()) == []


@pytest.mark.parametrize("recogniser", ["whisper", "vosk"])
def test_a_missing_model_names_the_command_that_gets_it(question, recogniser):
    settings = Settings(recogniser=recogniser, whisper_model="no/model", vosk_model="none", voice="system")
    voice = Voice(settings, list)
    voice.warm_up()
    assert not voice.ready()
    with pytest.raises(ModelError, match="railqa models fetch"):
        voice.hear(question)


def test_an_unknown_recogniser_lists_the_known_ones(question):
    with pytest.raises(InputError, match="whisper 或 vosk"):
        Voice(Settings(recogniser="wisper"), list).hear(question)


def test_hands_free_recording_ends_at_the_pause_after_the_question(hearing, spoken):
    quiet = np.zeros(5 * 16_000, np.float32)
    stream = np.concatenate([quiet, spoken, quiet, spoken])
    sound = first_utterance(np.array_split(stream, len(stream) // 4000))
    assert sound.seconds < len(spoken) / 16_000 + 3
    assert hearing.hear(sound.wav()) == QUESTION
    assert first_utterance(np.array_split(quiet, 20)) is None
