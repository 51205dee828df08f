"""Sets RailQA up in .venv and runs it, starting from Python 3.11 or 3.12 alone.

python run.py          opens the chat on the bundled sample
python run.py test     runs the tests; further arguments go to pytest
python run.py ARGS...  runs `railqa ARGS...`
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The programs that the tests drive, with their Debian packages.
TEST_PROGRAMS = {"chromium": ["chromium", "fonts-noto-cjk"], "espeak-ng": ["espeak-ng"]}
TEST_MODEL = {
    "RAILQA_WHISPER_MODEL": "openai/whisper-tiny",
    "RAILQA_VOICE": "system",
    "RAILQA_TEACHER": "none",
}


def install(requirements: str) -> None:
    """Does nothing if the same requirements were installed before, so later runs need no network."""
    files = [ROOT / name for name in (requirements, "requirements.txt", "pyproject.toml")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    if stamp.exists() and stamp.read_text() == digest:
        return
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "-r", files[0], "-e", ROOT], stdout=sys.stderr, check=True
    )
    stamp.write_text(digest)


def install_test_programs() -> None:
    packages = [
        name for program, names in TEST_PROGRAMS.items() if not shutil.which(program) for name in names
    ]
    if packages and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(["apt-get", "install", "--yes", "--no-install-recommends", *packages], check=True)
    elif "chromium" in packages:
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)


def railqa(arguments: list[str], settings: dict[str, str] | None = None) -> int:
    return subprocess.call([PYTHON, "-P", "-m", "ui.cli", *arguments], env=os.environ | (settings or {}))


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] not in ((3, 11), (3, 12)):
        sys.exit(f"RailQA needs Python 3.11 or 3.12, and this is {sys.version.split()[0]}.")
    if arguments[:1] != ["test"]:
        install("requirements.txt")
        return railqa(arguments or ["serve", "--sample", "--open"])
    install("requirements-test.txt")
    install_test_programs()
    fetched = railqa(["models", "fetch", "--home", str(ENVIRONMENT / "home")], TEST_MODEL)
    return fetched or subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as failure:
        sys.exit(f"Set-up failed; the cause is above. The command was: {' '.join(map(str, failure.cmd))}")
    except KeyboardInterrupt:
        sys.exit(130)
