"""Imports that a server makes for a page or a program."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from knowledge_base.importer import import_files
from knowledge_base.report import ImportReport
from knowledge_base.store import Store
from railqa.apart import apart

# Less than this is read in about the time that a process takes to start.
_LARGE_BYTES = 200_000


def import_uploads(store: Store, files: Sequence[str | Path], **options: Any) -> ImportReport:
    """Takes the options of `Knowledge.import_files`, except `progress`."""
    paths = list(map(Path, files))
    if sum(path.stat().st_size for path in paths if path.is_file()) < _LARGE_BYTES:
        return import_files(store, paths, **options)
    return apart(import_files, store, paths, **options)
