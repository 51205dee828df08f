"""Hearing and speaking, beside stock faster-whisper on the same machine and the same retrieval.

python -m benchmarks.spoken_questions [../shared] [--home DIR] [--limit N] [--speakers DIR] [--no-peer]
"""

import argparse
import csv
import re
import statistics
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cn2an
import numpy as np
from faster_whisper import WhisperModel

from common.model_files import local_model
from common.settings import Settings
from qa.normalise import simplified
from qa.reply import Reply
from railqa.facade import RailQA
from railqa.voice import Voice
from speech.recordings import read_recording
from speech.sound import Sound
from speech.whisper_conversion import convert
from tests.speech.noises import noise_clips

Row = dict[str, str]
Hear = Callable[[Path], str]


def read_rows(path: Path, column: str, limit: int | None) -> list[Row]:
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))[:limit]
    return [row | {"audio": str(path.with_name(row[column]))} for row in rows]


def characters(text: str) -> str:
    """Without punctuation, and with numbers in characters, as the references have them."""
    with warnings.catch_warnings(action="ignore"):
        return re.sub(r"[\W_]", "", cn2an.transform(simplified(text), "an2cn")).replace("两", "二")


def edit_distance(heard: str, said: str) -> int:
    row = list(range(len(said) + 1))
    for count, character in enumerate(heard, 1):
        above, row = row, [count]
        for at, other in enumerate(said):
            row.append(min(above[at + 1] + 1, row[at] + 1, above[at] + (character != other)))
    return row[-1]


def character_error(heard: Sequence[str], said: Sequence[str]) -> float:
    pairs = [(characters(a), characters(b)) for a, b in zip(heard, said, strict=True)]
    return sum(edit_distance(*pair) for pair in pairs) / sum(len(reference) for _, reference in pairs)


def is_hit(reply: Reply | None, row: Row) -> bool:
    return bool(reply and reply.matches and reply.matches[0].point.id in row["ids"].split("|"))


def stock_whisper(model: str, folder: Path) -> Hear:
    """The same weights with their whole vocabulary, in int8, with faster-whisper's default options."""
    checkpoint = local_model(model)
    if checkpoint is None:
        raise SystemExit("Run railqa models fetch first.")
    convert(checkpoint, folder, mandarin_only=False)
    whisper = WhisperModel(str(folder), device="cpu", compute_type="int8")
    return lambda path: "".join(s.text for s in whisper.transcribe(read_recording(path), language="zh")[0])


def respoken(rows: list[Row], speakers: Path, folder: Path) -> list[Row]:
    """The questions in each Kokoro speaker by turns, every third with white noise 10 dB below it."""
    random = np.random.default_rng(0)
    files = sorted(speakers.glob("z[fm]_*.bin"))
    for turn, speaker in enumerate(files):
        voice = Voice(Settings(voice="kokoro", speaker=str(speaker)), list)
        for number in range(turn, len(rows), len(files)):
            sound = Sound.join(list(voice.speak(rows[number]["question"] + "？")))
            samples = np.pad(sound.samples, sound.rate // 2)
            if number % 3 == 2:
                samples += random.normal(0, sound.samples.std() / 10**0.5, len(samples))
            (folder / f"{number}.wav").write_bytes(Sound(samples, sound.rate).wav())
    return [row | {"audio": str(folder / f"{number}.wav")} for number, row in enumerate(rows)]


def report_questions(app: RailQA, rows: list[Row], systems: dict[str, Hear]) -> None:
    typed = sum(is_hit(app.ask(row["question"]), row) for row in rows)
    print(f"typed: {typed} of {len(rows)} right")
    results: dict[str, list[tuple[str, bool, float]]] = {name: [] for name in systems}
    # By turns, so that a busy moment slows both alike.
    for row in rows:
        for name, hear in systems.items():
            start = time.perf_counter()
            heard = hear(Path(row["audio"]))
            reply = app.ask(heard) if heard.strip() else None
            results[name].append((heard, is_hit(reply, row), time.perf_counter() - start))
    for name, outcomes in results.items():
        texts, hits, seconds = zip(*outcomes, strict=True)
        print(
            f"{name}: {sum(hits)} right, {sum(hits) / typed:.2f} of typed, "
            f"character error {character_error(texts, [row['question'] for row in rows]):.1%}, "
            f"median {statistics.median(seconds):.2f} s from recording to answer"
        )


def report_first_sound(app: RailQA, rows: list[Row], name: str, settings: Settings) -> None:
    voice = Voice(settings, list)
    next(voice.speak("好"))
    seconds = []
    for row in rows[:20]:
        reply = app.ask(row["question"])
        start = time.perf_counter()
        next(voice.speak(voice.script(reply)))
        seconds.append(time.perf_counter() - start)
    print(f"first sound, {name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--home", type=Path, help="a home that holds railway/knowledge.csv already")
    parser.add_argument("--limit", type=int, help="use only the first clips of each set")
    parser.add_argument("--speakers", type=Path, help="speak the questions anew with these Kokoro speakers")
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    data = args.shared / "data"
    rows = read_rows(data / "speech/questions/questions.csv", "audio", args.limit)
    with TemporaryDirectory() as scratch, RailQA.open(args.home or Path(scratch, "home")) as app:
        if not args.home:
            app.knowledge.import_files([data / "railway/knowledge.csv"])
        app.voice.warm_up()
        systems: dict[str, Hear] = {"railqa": app.voice.hear}
        if not args.no_peer:
            systems["stock"] = stock_whisper(Settings.from_environment().whisper_model, Path(scratch))
        if args.speakers:
            report_questions(app, respoken(rows, args.speakers, Path(scratch)), systems)
            speaker = str(args.speakers / f"{Settings.speaker}.bin")
            report_first_sound(app, rows, "Kokoro", Settings(voice="kokoro", speaker=speaker))
            return
        report_questions(app, rows, systems)
        news = read_rows(data / "speech/aishell/clips.csv", "file", args.limit)
        heard = [app.voice.hear(Path(row["audio"])) for row in news]
        print(f"AISHELL: character error {character_error(heard, [row['text'] for row in news]):.1%}")
        invented = [bool(app.voice.hear(clip.wav())) for clip in noise_clips().values()]
        print(f"silence and noise: {sum(invented)} of {len(invented)} gave a question")
        report_first_sound(app, rows, "system voice", Settings(voice="system"))


if __name__ == "__main__":
    main()
