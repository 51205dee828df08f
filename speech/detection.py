"""Finding the speech in a recording, with the Silero detector that faster-whisper ships."""

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from speech.sound import HEARING_RATE, Samples

# Whisper hears 30 seconds at most.
_LONGEST_STRETCH = 28
_PEAK = 0.5
# Enough for a phone held at arm's length, without raising a dead line's hiss to a voice.
_MOST_GAIN = 50


def speech_spans(samples: Samples, margin_ms: int = 300) -> list[slice]:
    """Where somebody speaks, with a margin on both sides."""
    options = VadOptions(
        min_speech_duration_ms=200,
        min_silence_duration_ms=600,
        speech_pad_ms=margin_ms,
        max_speech_duration_s=_LONGEST_STRETCH,
    )
    spans = get_speech_timestamps(_levelled(samples), options, HEARING_RATE)
    return [slice(span["start"], span["end"]) for span in spans]


def stretches_of_speech(samples: Samples) -> list[Samples]:
    """The speech without its long pauses, in as few stretches as a recogniser can take. None for noise."""
    levelled = _levelled(samples)
    stretches: list[Samples] = []
    for span in speech_spans(samples):
        if stretches and len(stretches[-1]) + span.stop - span.start <= _LONGEST_STRETCH * HEARING_RATE:
            stretches[-1] = np.concatenate([stretches[-1], levelled[span]])
        else:
            stretches.append(levelled[span])
    return stretches


def _levelled(samples: Samples) -> Samples:
    """Quiet and loud recordings at one level. A click, such as the button's, does not set it."""
    centred = samples - samples.mean()
    peak = float(np.quantile(np.abs(centred), 0.999))
    return np.clip(centred * (_PEAK / max(peak, _PEAK / _MOST_GAIN)), -1, 1)
