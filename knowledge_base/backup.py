"""One zip file that carries a home, and the models prepared on this machine, to another machine."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from common.errors import InputError, StorageError
from common.model_files import prepared_folder
from common.settings import Settings
from knowledge_base import schema
from knowledge_base.database import DamagedDatabase, renew_revision
from knowledge_base.files import damaged, replacing, workspace
from knowledge_base.sqlite import SQLite, copy_file
from knowledge_base.store import DATABASE_FILE, Store

# What a restore replaces is kept in this folder of the home.
REPLACED = "replaced"
_HOME = "home"


def backup(store: Store, path: Path, pretrained: bool = True) -> None:
    """The archive holds a SQLite file, whichever database the home uses. That may be in use meanwhile."""
    if path.exists() and not _is_backup(path):
        raise InputError(f"{path} 已经存在，而且不是 RailQA 的备份。请换一个文件名。")
    models = dict(_pretrained_files()) if pretrained else {}
    with workspace(store.home) as folder, replacing(path) as partial:
        _export(store, folder / DATABASE_FILE)
        with zipfile.ZipFile(
            partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.write(folder / DATABASE_FILE, f"{_HOME}/{DATABASE_FILE}")
            for name, file in models.items():
                archive.write(file, name, zipfile.ZIP_STORED)


def restore(home: Path, path: Path, replace: bool = False, url: str = "") -> Path | None:
    """Replace a home, even one that is damaged or in use. Returns where its old content is kept."""
    if not path.is_file():
        raise InputError(f"找不到文件 {path}。请检查路径。")
    if not _is_backup(path):
        raise InputError(f"{path.name} 不是 railqa backup 写出的备份，或者没有复制完。请重新复制。")
    with workspace(home) as folder:
        _unpack(path, folder)
        restored = folder / _HOME / DATABASE_FILE
        try:
            _renew(restored)
        except DamagedDatabase as error:
            raise damaged(path) from error
        kept = _set_aside(home, url, replace)
        _install_models(folder)
        _import(restored, home, url)
    return kept


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{_HOME}/{DATABASE_FILE}" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _export(store: Store, path: Path) -> None:
    if store.database.is_shared:
        from knowledge_base.postgres.copying import to_file

        to_file(store.database, path)
    else:
        copy_file(store.home / DATABASE_FILE, path)


def _import(path: Path, home: Path, url: str) -> None:
    if url:
        from knowledge_base.postgres.copying import from_file

        with Store.open(home, url) as store:
            from_file(path, store.database)
    else:
        copy_file(path, home / DATABASE_FILE)


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(
                ".." in (name := PureWindowsPath(member)).parts or name.anchor
                for member in archive.namelist()
            ):
                raise damaged(path)
            needed = 2 * sum(member.file_size for member in archive.infolist())
            if needed > shutil.disk_usage(folder).free:
                raise StorageError(
                    f"恢复 {path.name} 需要约 {needed // 2**20} MB 的磁盘空间。请腾出空间后重试。"
                )
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise damaged(path) from error


def _renew(path: Path) -> None:
    """Bring a restored database to the present schema, under a revision that no index has seen."""
    with closing(SQLite(path)) as database, database.writing() as connection:
        renew_revision(connection)


def _set_aside(home: Path, url: str, replace: bool) -> Path | None:
    kept = home / REPLACED / f"{datetime.now():%Y%m%d-%H%M%S-%f}.zip"
    try:
        with Store.open(home, url) as store:
            if _is_new(store):
                return None
            if not replace:
                raise InputError(
                    f"{store.database.name} 里已经有知识库、语料库、评级模型或账号。"
                    "要用备份替换它，请加上 --replace；原有内容会另存一份。"
                )
            kept.parent.mkdir(exist_ok=True)
            backup(store, kept, pretrained=False)
            return kept
    except DamagedDatabase:
        folder = kept.with_suffix("")
        folder.mkdir(parents=True)
        for file in home.glob(f"{DATABASE_FILE}*"):
            file.replace(folder / file.name)
        return folder


def _is_new(store: Store) -> bool:
    with store.database.reading() as connection:
        tables = (schema.changes, schema.accounts, schema.corpora, schema.grader_parts)
        return not any(connection.execute(sa.select(table).limit(1)).first() for table in tables)


def _model_folders() -> dict[str, Path]:
    """Where pretrained models are kept on this machine, under their names in a backup."""
    from huggingface_hub import constants

    return {"cache": prepared_folder(""), "hub": Path(constants.HF_HUB_CACHE)}


def _pretrained_files() -> Iterator[tuple[str, Path]]:
    """All that was prepared, and the voice and the backbones, which are used just as they were downloaded."""
    folders, settings = _model_folders(), Settings.from_environment()
    downloads = [
        ("hub", f"models--{model.replace('/', '--')}/{part}")
        for model in (settings.kokoro_model, settings.entity_backbone, settings.corrosion_backbone)
        for part in ("refs", "snapshots")
    ]
    for name, part in (("cache", ""), *downloads):
        for file in filter(Path.is_file, sorted((folders[name] / part).rglob("*"))):
            yield f"{name}/{file.relative_to(folders[name]).as_posix()}", file


def _install_models(unpacked: Path) -> None:
    """Each model arrives whole or not at all, and one that this machine has already is left alone."""
    for name, target in _model_folders().items():
        for model in sorted((unpacked / name).glob("*")):
            if not (target / model.name).exists():
                target.mkdir(parents=True, exist_ok=True)
                with TemporaryDirectory(dir=target) as folder:
                    Path(shutil.move(model, folder)).replace(target / model.name)
