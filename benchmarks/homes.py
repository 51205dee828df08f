"""The trained homes that the benchmarks share, each trained once."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Run, run_command
from knowledge_base.store import Store


@dataclass(frozen=True)
class Homes:
    """A home is named after its folder of data: railway, cmrc or statutes."""

    shared: Path
    folder: Path

    def data(self, name: str) -> Path:
        return self.shared / "data" / name

    def trained(self, name: str) -> Path:
        home, data = self.folder / name, self.data(name)
        with Store.open(home) as store:
            if store.models.active():
                return home
        if (data / "train.csv").exists():
            run_command(home, "import", data / "knowledge.csv", "--no-train")
            print(
                f"{name}, train --questions:", run_command(home, "train", "--questions", data / "train.csv")
            )
        else:
            print(f"{name}, import with training:", run_command(home, "import", data / "knowledge.csv"))
        return home

    def import_anew(self, name: str, home: Path, *files: Path) -> Run:
        """Fills an empty home, given the trained one's encoder, from its knowledge or from other files."""
        with Store.open(self.trained(name)) as source, Store.open(home) as store:
            model = source.models.active()
            assert model is not None
            store.models.add(source.models.data(model.id), model.info)
        return run_command(home, "import", *(files or [self.data(name) / "knowledge.csv"]), "--no-train")


def add_home_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--keep", type=Path, help="keep the trained homes in this folder, for the next run")


@contextmanager
def open_homes(options: argparse.Namespace) -> Iterator[Homes]:
    with TemporaryDirectory() as scratch:
        yield Homes(options.shared, options.keep or Path(scratch))
