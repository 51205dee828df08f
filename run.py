"""Sets RailQA up in .venv and runs it, starting from Python 3.11 or 3.12 alone.

python run.py             opens the chat on the bundled sample
python run.py test        runs the tests; further arguments go to pytest
python run.py bundle DIR  fills a folder whose own run.py needs no network
python run.py ARGS...     runs `railqa ARGS...`
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON_IN_ENVIRONMENT = "Scripts/python.exe" if os.name == "nt" else "bin/python"
PYTHON = ENVIRONMENT / PYTHON_IN_ENVIRONMENT
# The programs that the tests drive, with their Debian packages.
TEST_PROGRAMS = {
    "chromium": ["chromium", "fonts-noto-cjk"],
    "espeak-ng": ["espeak-ng"],
    "nginx": ["nginx"],
    "initdb": ["postgresql"],
}
TEST_MODEL = {
    "RAILQA_WHISPER_MODEL": "openai/whisper-tiny",
    "RAILQA_VOICE": "system",
    "RAILQA_TEACHER": "none",
    "RAILQA_DATABASE_URL": "",
}
# In this file, which is written last, a bundle names what its wheels were built for.
BUNDLE_LABEL = "built-for.txt"
THIS_PLATFORM = "{} {}, Python {}.{}".format(platform.system(), platform.machine(), *sys.version_info)


def pip(python: Path, *arguments: str | Path) -> None:
    subprocess.run([python, "-m", "pip", *arguments], stdout=sys.stderr, check=True)


def from_wheels(folder: Path) -> list[str | Path]:
    return ["--no-index", "--find-links", folder / "wheels", "railqa"]


def install(requirements: str, project: Sequence[str | Path] = ("-e", ROOT)) -> None:
    """Does nothing if the same requirements were installed before, so later runs need no network."""
    files = [ROOT / name for name in (requirements, "requirements.txt", "pyproject.toml")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    if stamp.exists() and stamp.read_text() == digest:
        return
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip(PYTHON, "install", "-r", files[0], *project)
    stamp.write_text(digest)


def install_test_programs() -> None:
    # Debian keeps its servers off a user's PATH.
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    missing = [
        program for program in TEST_PROGRAMS if not shutil.which(program, path=os.pathsep.join(folders))
    ]
    packages = [name for program in missing for name in TEST_PROGRAMS[program]]
    if packages and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update"], check=True)
        command = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]
        subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=True)
    elif "chromium" in packages:
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)


def railqa(arguments: list[str], settings: dict[str, str] | None = None) -> int:
    return subprocess.call([PYTHON, "-P", "-m", "ui.cli", *arguments], env=os.environ | (settings or {}))


def make_bundle(folder: Path) -> None:
    """Wheels are built here for packages that come as source only, so the other machine needs no compiler."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        sys.exit(f"{folder} exists already. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    # Beside the result, because the system's temporary folder is often too small.
    with TemporaryDirectory(dir=folder) as scratch:
        draft, environment, archive = (Path(scratch, name) for name in ("bundle", "venv", "models.zip"))
        python, requirements = environment / PYTHON_IN_ENVIRONMENT, ROOT / "requirements.txt"
        venv.create(environment, with_pip=True)
        pip(python, "wheel", "--wheel-dir", draft / "wheels", "-r", requirements, ROOT)
        # The same install as on the other machine, so a missing wheel shows here.
        pip(python, "install", "--no-compile", "-r", requirements, *from_wheels(draft))
        # The backup of an empty home holds just the prepared models, without the downloads they came from.
        for arguments in (["models", "fetch"], ["backup", str(archive)]):
            command = [python, "-P", "-m", "ui.cli", *arguments, "--home", Path(scratch, "home")]
            subprocess.run(command, env=os.environ | {"RAILQA_DATABASE_URL": ""}, check=True)
        with zipfile.ZipFile(archive) as models:
            models.extractall(draft / "models", [n for n in models.namelist() if not n.startswith("home/")])
        for name in ("run.py", "README.md", "requirements.txt", "pyproject.toml", "deploy", "docs"):
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, draft / name)
        for part in list(draft.iterdir()):
            part.rename(folder / part.name)
    (folder / BUNDLE_LABEL).write_text(THIS_PLATFORM)
    print(f"Copy {folder} to a machine with {THIS_PLATFORM}, and use its run.py.", file=sys.stderr)


def install_bundle() -> None:
    if (built_for := (ROOT / BUNDLE_LABEL).read_text()) != THIS_PLATFORM:
        sys.exit(f"This bundle is for {built_for}, and this is {THIS_PLATFORM}. Make one on a like machine.")
    install("requirements.txt", from_wheels(ROOT))
    os.environ.setdefault("RAILQA_CACHE", str(ROOT / "models" / "cache"))
    os.environ.setdefault("HF_HUB_CACHE", str(ROOT / "models" / "hub"))


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] not in ((3, 11), (3, 12)):
        sys.exit(f"RailQA needs Python 3.11 or 3.12, and this is {sys.version.split()[0]}.")
    is_bundle = (ROOT / BUNDLE_LABEL).exists()
    if is_bundle and arguments[:1] in (["test"], ["bundle"]):
        sys.exit(f"`run.py {arguments[0]}` needs the source, and this folder is a bundle.")
    if arguments[:1] == ["bundle"]:
        if len(arguments) != 2 or arguments[1].startswith("-"):
            sys.exit("Name the folder to fill: python run.py bundle DIR")
        make_bundle(Path(arguments[1]).resolve())
        return 0
    if arguments[:1] != ["test"]:
        if is_bundle:
            install_bundle()
        else:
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
    except OSError as failure:
        sys.exit(f"Set-up failed: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
