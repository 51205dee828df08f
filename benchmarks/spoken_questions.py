"""Hearing and speaking, beside stock faster-whisper on the same machine and the same retrieval.

python -m benchmarks.spoken_questions [../shared] [--home DIR] [--speakers DIR] [--timings] [--no-peer]
"""

import argparse
import csv
import re
import statistics
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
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
from speech.kokoro import find_files
from speech.recordings import read_recording
from speech.sound import Sound
from speech.whisper_conversion import convert
from tests.speech.noises import noise_clips

Row = dict[str, str]
Hear = Callable[[Path], str]
TIMED_CLIPS = 11


def read_rows(path: Path, column: str) -> list[Row]:
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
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
    print(f"  typed: {typed} of {len(rows)} right")
    results: dict[str, list[tuple[str, bool, float, float]]] = {name: [] for name in systems}
    # By turns, so that a busy moment slows both alike.
    for row in rows:
        for name, hear in systems.items():
            start, cpu_start = time.perf_counter(), time.process_time()
            heard = hear(Path(row["audio"]))
            hit = is_hit(app.ask(heard) if heard.strip() else None, row)
            results[name].append((heard, hit, time.perf_counter() - start, time.process_time() - cpu_start))
    medians = {}
    for name, outcomes in results.items():
        texts, hits, seconds, cpu_seconds = zip(*outcomes, strict=True)
        medians[name] = np.median([seconds, cpu_seconds], axis=1)
        print(
            f"  {name}: {sum(hits)} right, {sum(hits) / max(typed, 1):.2f} of typed, "
            f"character error {character_error(texts, [row['question'] for row in rows]):.1%}, "
            "recording to written answer {:.2f} s (CPU {:.2f} s)".format(*medians[name])
        )
    if "stock" in medians:
        print("  {:.1f} times as fast as stock (CPU {:.1f})".format(*medians["stock"] / medians["railqa"]))


def report_people(rows: list[Row], systems: dict[str, Hear]) -> None:
    for name, hear in systems.items():
        heard = [hear(Path(row["audio"])) for row in rows]
        print(f"  {name}: character error {character_error(heard, [row['text'] for row in rows]):.1%}")


def report_first_sound(replies: list[Reply], settings: Settings) -> None:
    voice = Voice(settings, list)
    next(voice.speak("好"))
    seconds = []
    for reply in replies:
        start = time.perf_counter()
        next(voice.speak(voice.script(reply)))
        seconds.append(time.perf_counter() - start)
    print(f"  {settings.voice}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--home", type=Path, help="a home that holds railway/knowledge.csv already")
    parser.add_argument("--speakers", type=Path, help="a folder of Kokoro's z*.bin, if the model lacks them")
    parser.add_argument("--timings", action="store_true", help=f"only time {TIMED_CLIPS} of the questions")
    parser.add_argument("--no-peer", action="store_true", help="leave out stock faster-whisper")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    data = args.shared / "data"
    rows = read_rows(data / "speech/questions/questions.csv", "audio")
    settings = Settings.from_environment()
    natural = replace(settings, voice="kokoro", speaker=str(args.speakers or settings.speaker))
    kokoro_files = find_files(natural.kokoro_model, natural.speaker)
    if not kokoro_files:
        print("Kokoro or its speakers are absent, so other voices and its first sound are left out.")
    with TemporaryDirectory() as scratch, RailQA.open(args.home or Path(scratch, "home")) as app:
        if not args.home:
            app.knowledge.import_files([data / "railway/knowledge.csv"])
        systems: dict[str, Hear] = {"railqa": app.voice.hear}
        if not args.no_peer:
            systems["stock"] = stock_whisper(settings.whisper_model, Path(scratch))
        for hear in systems.values():
            hear(Path(rows[0]["audio"]))
        timed = rows[:: len(rows) // TIMED_CLIPS][:TIMED_CLIPS]
        print("spoken questions (times are medians)")
        report_questions(app, timed if args.timings else rows, systems)
        print("written answer to first sound")
        replies = [app.ask(row["question"]) for row in timed]
        report_first_sound(replies, replace(settings, voice="system"))
        if kokoro_files:
            report_first_sound(replies, natural)
        if args.timings:
            return
        print("AISHELL")
        report_people(read_rows(data / "speech/aishell/clips.csv", "file"), systems)
        invented = [bool(app.voice.hear(clip.wav())) for clip in noise_clips().values()]
        print(f"silence and noise: {sum(invented)} of {len(invented)} gave a question")
        if kokoro_files:
            print("the same questions in other voices")
            report_questions(app, respoken(rows, kokoro_files[1].parent, Path(scratch)), systems)


if __name__ == "__main__":
    main()
