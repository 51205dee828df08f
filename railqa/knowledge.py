"""The service for maintainers: bring knowledge in, look through it, change it and keep it safe."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from common.errors import InputError
from common.progress import Progress, silent
from common.settings import Settings, find_home
from knowledge_base import backup, browsing, checks, editing, history, importer
from knowledge_base.browsing import Document, Listing
from knowledge_base.checks import Finding
from knowledge_base.glossary import glossary_pairs, read_glossary, write_glossary
from knowledge_base.history import Change
from knowledge_base.point import Point
from knowledge_base.point_tables import export_points, write_template
from knowledge_base.report import ImportReport, Outcome
from knowledge_base.store import Store


class Knowledge:
    """Every change is one transaction, is recorded under its `author`, and can be undone."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def import_files(
        self,
        paths: Sequence[str | Path],
        *,
        document: str = "",
        edition: str = "",
        effective: date | None = None,
        dry_run: bool = False,
        author: str = "",
        progress: Progress = silent,
    ) -> ImportReport:
        """Add and update points. An `edition` replaces its document, from the `effective` day or at once."""
        return importer.import_files(
            self._store,
            [Path(path) for path in paths],
            document=document,
            edition=edition,
            effective=effective,
            dry_run=dry_run,
            author=author,
            progress=progress,
        )

    def export(self, path: str | Path) -> int:
        """Write the points in force to a CSV file, and count them."""
        points = self._store.points()
        export_points(Path(path), points)
        return len(points)

    @staticmethod
    def template(path: str | Path) -> None:
        """Write a CSV file to fill in."""
        if Path(path).exists():
            raise InputError(f"{path} 已经存在。请换一个文件名，以免覆盖已填写的内容。")
        write_template(Path(path))

    def add(self, point: Point, author: str = "") -> Point:
        """Add a point, and return it with its id. Pass `id=""` to have one made."""
        return editing.add_point(self._store, point, author)

    @staticmethod
    def version(point: Point) -> str:
        """The name of this state of a point, to keep while it is edited."""
        return editing.version_of(point)

    def edit(self, point: Point, version: str, author: str = "") -> Point:
        """Save a changed point. Raises EditConflict if it is no longer at `version`."""
        return editing.edit_point(self._store, point, version, author)

    def remove(self, ids: Sequence[str] = (), document: str | None = None, author: str = "") -> int:
        """Withdraw some points or a whole document, and count the points."""
        return editing.remove_points(self._store, [ids] if isinstance(ids, str) else ids, document, author)

    def get(self, point_id: str) -> Point:
        return browsing.get_point(self._store, point_id)

    def search(
        self, words: str = "", document: str | None = None, offset: int = 0, limit: int = 50
    ) -> Listing:
        """A page of the points that contain every word. With no words, of all points."""
        return browsing.search(self._store, words, document, offset, limit)

    def documents(self) -> list[Document]:
        return browsing.documents(self._store)

    def contents(self, document: str) -> list[Point]:
        """A document's points, in order."""
        return browsing.contents(self._store, document)

    def neighbours(self, point_id: str) -> tuple[Point | None, Point | None]:
        """The points before and after one in its document."""
        return browsing.neighbours(self._store, point_id)

    def history(self, point_id: str = "", offset: int = 0, limit: int = 50) -> list[Change]:
        """Changes, newest first: all of them, or those to one point."""
        return history.list_changes(self._store, point_id, offset, limit)

    def change(self, number: int) -> list[Outcome]:
        """What one change did to each point."""
        return history.change_details(self._store, number)

    def undo(self, number: int | None = None, author: str = "") -> Change:
        """Reverse a change, by default the last that still stands, and return it."""
        return history.undo(self._store, number, author)

    def check(self) -> list[Finding]:
        """Conflicting values, references to clauses that do not exist, and duplicates."""
        return checks.check(self._store.points())

    def backup(self, path: str | Path, pretrained: bool = True) -> None:
        """Write the home to one file, with this machine's prepared models unless `pretrained` is false."""
        backup.backup(self._store, Path(path), pretrained)

    def backup_here(self, pretrained: bool = False) -> Path:
        """Write a backup into the home's own `backups` folder."""
        path = self._store.home.absolute() / "backups" / f"railqa-{datetime.now():%Y%m%d-%H%M%S}.zip"
        path.parent.mkdir(exist_ok=True)
        self.backup(path, pretrained)
        return path

    def backups(self) -> list[Path]:
        """What `backup_here` has written, newest first."""
        return sorted((self._store.home.absolute() / "backups").glob("*.zip"), reverse=True)

    @staticmethod
    def restore(path: str | Path, home: str | Path | None = None, replace: bool = False) -> Path | None:
        """Restore a home, which need not open. Returns where its old content was put, if it had any."""
        return backup.restore(find_home(home), Path(path), replace, Settings.from_environment().database_url)

    def glossary(self) -> list[tuple[str, str]]:
        """The maintainers' (spoken, formal) pairs."""
        return self._store.glossary.all()

    def add_glossary(self, spoken: str, formal: str, author: str = "") -> int:
        """Add a pair, or several if a side joins words with `|`, and count the new ones."""
        return self._store.glossary.add(glossary_pairs(spoken, formal), author)

    def import_glossary(self, path: str | Path, author: str = "") -> int:
        """Add the pairs of a table, and count the new ones."""
        return self._store.glossary.add(read_glossary(Path(path)), author)

    def export_glossary(self, path: str | Path) -> None:
        write_glossary(Path(path), self.glossary())

    def remove_glossary(self, spoken: Sequence[str], author: str = "") -> int:
        """Remove every pair of these spoken words, and count them."""
        pairs = [pair for pair in self.glossary() if pair[0] in spoken]
        if missing := set(spoken) - {word for word, _ in pairs}:
            raise InputError(
                f"口语对照表里没有“{'、'.join(sorted(missing))}”。用 railqa glossary list 可以查看。"
            )
        return self._store.glossary.remove(pairs, author)
