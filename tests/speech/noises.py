"""Twenty clips of what a microphone hears beside a track when nobody speaks."""

import numpy as np

from speech.sound import HEARING_RATE, Sound


def noise_clips(seed=0):
    random = np.random.default_rng(seed)
    time = np.arange(4 * HEARING_RATE) / HEARING_RATE

    def coloured(slope):
        spectrum = np.fft.rfft(random.normal(size=len(time)))
        noise = np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)), 80) ** slope)
        return noise / np.abs(noise).max()

    def tone(hertz, harmonics=1):
        phase = 2 * np.pi * np.cumsum(np.broadcast_to(hertz, time.shape)) / HEARING_RATE
        return sum(np.sin(phase * n) / n for n in range(1, harmonics + 1)) / 2

    def strikes(every, decay):
        return np.exp(-(time % every) * decay)

    clips = {
        "silence": 0 * time,
        "offset": 0 * time + 0.2,
        "faint hiss": coloured(0) / 1000,
        "white": coloured(0) / 2,
        "pink": coloured(0.5) / 2,
        "rumble": coloured(1),
        "clipped": coloured(0.5) * 20,
        "wind": coloured(1) * (1 + np.sin(2 * np.pi * 0.6 * time)) / 2,
        "passing train": coloured(0.5) * np.exp(-((time - 2) ** 2)),
        "rail joints": coloured(0.5) * (strikes(0.7, 25) + 0.1),
        "hammer": tone(1900, 3) * strikes(0.9, 18),
        "footsteps": coloured(0.3) * strikes(0.55, 14),
        "button": coloured(0) * strikes(3.8, 300),
        "mains hum": tone(50, 12) / 4,
        "engine": tone(90 + 8 * np.sin(2 * np.pi * time), 20) / 2 + coloured(1) / 4,
        "grinder": tone(2200 + 200 * np.sin(9 * time), 3) / 2 + coloured(0) / 4,
        "horn": (tone(370, 8) + tone(470, 8)) * (abs(time - 2) < 1) / 2,
        "siren": tone(800 + 300 * np.sin(2 * np.pi * time), 3),
        "beeps": tone(1000) * (time % 0.5 < 0.2),
        "tune": tone(262 * 2 ** (random.integers(0, 12, 16).repeat(HEARING_RATE // 4) / 12), 5),
    }
    return {name: Sound(samples.astype(np.float32), HEARING_RATE) for name, samples in clips.items()}
