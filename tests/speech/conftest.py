import io
import json
import shutil
from pathlib import Path

import av
import numpy as np
import onnx
import onnx.parser
import pytest

from common.settings import Settings
from knowledge_base.point import Point
from railqa.voice import Voice
from speech.recordings import read_recording

POINTS = [
    Point("p1", "我国铁路的标准轨距为1435mm。", "线路常识", clause="第1条"),
    Point("p2", "道岔由转辙器、连接部分和辙叉组成。道岔的尖轨应与基本轨密贴。", "线路常识", clause="第2条"),
    Point(
        "p3",
        "无砟轨道的钢轨用扣件固定。无砟轨道没有碎石道床，钢轨的轨距靠扣件保持。",
        "线路常识",
        clause="第3条",
    ),
]


@pytest.fixture(scope="session")
def points():
    return POINTS


@pytest.fixture(scope="session")
def question():
    """铁路的标准轨距是多少, made by `railqa say` with Kokoro: a tiny model cannot follow espeak-ng."""
    return Path(__file__).with_name("gauge_question.flac")


@pytest.fixture(scope="session")
def spoken(question):
    return read_recording(question)


@pytest.fixture(scope="session")
def hearing():
    voice = Voice(Settings(whisper_model="openai/whisper-tiny"), lambda: POINTS)
    if not voice.ready():
        pytest.skip("whisper-tiny is absent: RAILQA_WHISPER_MODEL=openai/whisper-tiny railqa models fetch")
    return voice


@pytest.fixture(scope="session")
def speaking():
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    return Voice(Settings(voice="system"), list)


@pytest.fixture
def kokoro(tmp_path):
    """Kokoro's files, round a graph whose samples are the phonemes' numbers."""
    (tmp_path / "onnx").mkdir()
    (tmp_path / "voices").mkdir()
    graph = """<ir_version: 8, opset_import: ["": 17]>
        echo (int64[1, N] input_ids, float[1, 256] style, float[1] speed) => (float[1, N] waveform)
        { waveform = Cast<to=1>(input_ids) }"""
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "onnx" / "model.onnx")
    vocabulary = {chr(code): code for code in [*range(32, 0x300), *map(ord, "↓→↗↘ꭧ")]}
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    np.zeros((510, 256), np.float32).tofile(tmp_path / "voices" / "zf_xiaoxiao.bin")
    return tmp_path


@pytest.fixture(scope="session")
def encode():
    def encoded(channels, container="wav", codec="pcm_s16le", rate=16_000):
        """The bytes of a file, from one row of 16 kHz samples for each channel."""
        layout = "mono" if len(channels) == 1 else "stereo"
        buffer = io.BytesIO()
        with av.open(buffer, "w", format=container) as file:
            stream = file.add_stream(codec, rate=rate, layout=layout)
            for start in range(0, len(channels[0]), 1000):
                block = np.array([channel[start : start + 1000] for channel in channels], np.float32)
                frame = av.AudioFrame.from_ndarray(block, format="fltp", layout=layout)
                frame.sample_rate = 16_000
                file.mux(stream.encode(frame))
            file.mux(stream.encode(None))
        return buffer.getvalue()

    return encoded
