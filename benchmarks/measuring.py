"""What the benchmarks share."""

import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


class Peer(NamedTuple):
    build_seconds: float
    milliseconds: float


def command(home: Path, *arguments: object) -> list[str]:
    return [sys.executable, "-m", "ui.cli", *map(str, arguments), "--home", str(home)]


def run_command(home: Path, *arguments: object) -> Run:
    """Runs `railqa` to its end. The memory is the peak of the command or of its training process."""
    start = time.perf_counter()
    process = subprocess.Popen(command(home, *arguments), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command(home, *arguments))}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024)


def run_peer(python: Path, shared: Path, knowledge: Path, questions: Path) -> Peer:
    """Prints the peers' scores, and returns the times of `hybrid`."""
    baseline = [python, shared / "peers" / "baseline.py", knowledge, questions]
    output = subprocess.run(baseline, capture_output=True, text=True, check=True).stdout
    print(output)
    return Peer(*map(float, re.findall(r"hybrid.*build ([\d.]+) s +median ([\d.]+) ms", output)[0]))


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[min(len(values) * percent // 100, len(values) - 1)]


def share(flags: Sequence[bool]) -> str:
    """A share with its 95% Wilson interval."""
    count, z = len(flags), 1.96
    if not count:
        return "-"
    mean = sum(flags) / count
    centre = (mean + z * z / (2 * count)) / (1 + z * z / count)
    half = z * math.sqrt(mean * (1 - mean) / count + z * z / (4 * count * count)) / (1 + z * z / count)
    return f"{mean:.3f} ({centre - half:.2f}-{centre + half:.2f}, n={count})"
