"""Reading recordings as browsers and phones make them."""

import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from common.errors import InputError
from speech.sound import HEARING_RATE, Samples

LONGEST_SECONDS = 60
# Encoders pad a recording of exactly the longest length by a few frames.
_MOST_SAMPLES = int((LONGEST_SECONDS + 0.25) * HEARING_RATE)
# FFmpeg also reads playlists, which would open other files and addresses.
_CONTAINERS = "wav,matroska,ogg,mp3,mov,flac,aac,amr,aiff,caf"


class TooLongError(InputError):
    """The one fault that a hands-free user can mend by speaking again."""

    def __init__(self, name: str = "录音") -> None:
        super().__init__(f"{name}超过 {LONGEST_SECONDS} 秒。请把问题说得简短些，或剪短后再试。")


def read_recording(audio: Path | bytes, rate: int = HEARING_RATE) -> Samples:
    """Mono samples at the given rate, whatever the container, codec, rate and channels."""
    name = f"录音文件“{audio}”" if isinstance(audio, Path) else "录音"
    try:
        with audio.open("rb") if isinstance(audio, Path) else io.BytesIO(audio) as file:
            if not file.read(1):
                raise InputError(f"{name}是空的。请重新录音。")
            file.seek(0)
            channels = _within_limit(_decode(file, rate), name, rate)
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise InputError(
            f"{name}已损坏或不是音频。请重新录音，或改用 WAV、WebM、Ogg、MP3、M4A、FLAC 格式。"
        ) from error
    except FileNotFoundError as error:
        raise InputError(f"找不到{name}。请检查路径。") from error
    except OSError as error:
        raise InputError(f"无法读取{name}（{error.strerror}）。请检查路径和权限。") from error
    # Float files may hold anything, and some programs write them at the scale of 16-bit integers.
    return _mix(np.nan_to_num(channels).clip(-32768, 32768))


def _decode(file: BinaryIO, rate: int) -> Iterator[Samples]:
    """Blocks of samples, one row a channel."""
    resampler = av.AudioResampler(format="fltp", rate=rate)
    with av.open(file, "r", options={"format_whitelist": _CONTAINERS}) as container:
        # The final None empties the resampler.
        for frame in chain(container.decode(audio=0), [None]):
            for block in resampler.resample(frame):
                yield np.asarray(block.to_ndarray(), dtype=np.float32)


def _within_limit(blocks: Iterator[Samples], name: str, rate: int) -> Samples:
    """Counts while decoding, because a browser's WebM states no length."""
    kept, length = [], 0
    for block in blocks:
        kept.append(block)
        length += block.shape[1]
        if length > _MOST_SAMPLES * rate / HEARING_RATE:
            raise TooLongError(name)
    if not length:
        raise InputError(f"{name}是空的。请重新录音。")
    return np.concatenate(kept, axis=1)


def _mix(channels: Samples) -> Samples:
    """The mean of the channels, unless they cancel out, as a miswired headset's do."""
    mean = channels.mean(axis=0)
    loudest = channels[channels.std(axis=1).argmax()]
    return mean if mean.std() >= loudest.std() / 4 else loudest
