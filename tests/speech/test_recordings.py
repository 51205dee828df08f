import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError
from speech.recordings import read_recording

FORMATS = [
    ("wav", "pcm_s16le", 8_000, 1),
    ("wav", "pcm_u8", 22_050, 1),
    ("wav", "pcm_s24le", 48_000, 2),
    ("wav", "pcm_s32le", 32_000, 1),
    ("wav", "pcm_f32le", 44_100, 2),
    ("wav", "pcm_f64le", 16_000, 1),
    ("webm", "libopus", 48_000, 1),
    ("ogg", "libopus", 48_000, 2),
    ("mp3", "libmp3lame", 44_100, 1),
    ("mp3", "libmp3lame", 16_000, 2),
    ("ipod", "aac", 44_100, 1),
    ("flac", "flac", 24_000, 2),
]


@pytest.mark.parametrize(("container", "codec", "rate", "channels"), FORMATS)
def test_every_format_is_heard_alike(hearing, spoken, encode, container, codec, rate, channels):
    assert hearing.hear(encode([spoken] * channels, container, codec, rate)) == "铁路的标准轨距是多少"


@pytest.mark.parametrize("gains", [(0, 1), (1, -1), (0.02, 0.02)], ids=["one-sided", "opposed", "faint"])
def test_badly_wired_microphones_are_heard(hearing, spoken, encode, gains):
    assert hearing.hear(encode([spoken * gain for gain in gains])) == "铁路的标准轨距是多少"


def test_the_content_decides_the_format_and_not_the_name(tmp_path, spoken, encode):
    path = tmp_path / "录音 1.mp3"
    path.write_bytes(encode([spoken]))
    assert read_recording(path) == pytest.approx(spoken, abs=1e-4)


def test_sixty_seconds_is_the_limit(encode):
    assert len(read_recording(encode([np.zeros(60 * 16_000)]))) == 60 * 16_000
    with pytest.raises(InputError, match="超过 60 秒"):
        read_recording(encode([np.zeros(61 * 16_000)], "flac", "flac"))


def test_bad_files_are_named_with_the_cause(tmp_path, encode):
    contents = {"是空的": b"", "已损坏或不是音频": "这不是录音".encode() * 99}
    for cause, content in contents.items():
        (tmp_path / "问题.wav").write_bytes(content)
        with pytest.raises(InputError, match=f"问题.wav”{cause}"):
            read_recording(tmp_path / "问题.wav")
    with pytest.raises(InputError, match="找不到"):
        read_recording(tmp_path / "absent.wav")
    with pytest.raises(InputError, match="无法读取"):
        read_recording(tmp_path)
    header_only = encode([np.zeros(1600)])[:-3200]
    with pytest.raises(InputError, match="是空的"):
        read_recording(header_only)


def test_a_playlist_does_not_open_other_files(tmp_path, monkeypatch, spoken, encode):
    (tmp_path / "other.wav").write_bytes(encode([spoken]))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="不是音频"):
        read_recording(b"ffconcat version 1.0\nfile other.wav\n")


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.sampled_from(FORMATS), st.integers(0, 600), st.binary(min_size=1, max_size=20), st.integers(1, 4000)
)
def test_a_damaged_file_gives_samples_or_a_message(spoken, encode, form, at, junk, length):
    whole = encode([spoken[8000:12_000]] * form[3], *form[:3])
    try:
        samples = read_recording((whole[:at] + junk + whole[at + len(junk) :])[:length])
    except InputError as error:
        assert "请" in str(error)
    else:
        assert samples.ndim == 1 and np.isfinite(samples).all()
