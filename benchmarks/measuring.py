"""What the answering benchmarks share."""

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


def run_command(home: Path, *arguments: object) -> Run:
    """Runs `railqa` to its end. The memory is the peak of the command or of its training process."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "ui.cli", *map(str, arguments), "--home", str(home)]
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024)


def run_peer(python: Path, shared: Path, knowledge: Path, questions: Path) -> float:
    """Prints the peers' scores, and returns the median milliseconds of `hybrid`."""
    command = [python, shared / "peers" / "baseline.py", knowledge, questions]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    print(output)
    return float(re.findall(r"hybrid.*median ([\d.]+) ms", output)[0])


def share(flags: Sequence[bool]) -> str:
    """A share with its 95% Wilson interval."""
    count, z = len(flags), 1.96
    if not count:
        return "-"
    mean = sum(flags) / count
    centre = (mean + z * z / (2 * count)) / (1 + z * z / count)
    half = z * math.sqrt(mean * (1 - mean) / count + z * z / (4 * count * count)) / (1 + z * z / count)
    return f"{mean:.3f} ({centre - half:.2f}-{centre + half:.2f}, n={count})"
