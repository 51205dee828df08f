"""Gathers uploaded files, and the contents of zip files, into one folder to train on."""

import shutil
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from common.errors import InputError
from corrosion.photographs import is_photograph
from knowledge_base.files import encrypted, parsing, too_large
from knowledge_base.limits import MEGABYTE

_UNPACKED_BYTES, _MEMBERS = 2048 * MEGABYTE, 50_000
_UTF8_FLAG = 0x800


def gather(files: Sequence[Path], folder: Path) -> None:
    room = _UNPACKED_BYTES
    for path in files:
        if path.suffix.lower() != ".zip":
            shutil.copyfile(path, _unused(folder, path.name))
            continue
        with parsing(path), zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            room -= sum(member.file_size for member in members)
            if room < 0 or len(members) > _MEMBERS:
                raise too_large(path, f"解压后共 {_UNPACKED_BYTES // MEGABYTE} MB、{_MEMBERS} 个文件")
            for member in members:
                if member.flag_bits & 1:
                    raise encrypted(path)
                member.filename = _name_of(member)
                _unused(folder, member.filename)
                archive.extract(member, folder)


def _unused(folder: Path, name: str) -> Path:
    if is_photograph(Path(name)) and (folder / name.lstrip("/")).exists():
        raise InputError(f"有两张照片都叫 {name}。请改名后重新上传。")
    return folder / name


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and Chinese Windows writes GBK."""
    name = member.filename
    for encoding in () if member.flag_bits & _UTF8_FLAG else ("gb18030", "utf-8"):
        with suppress(UnicodeError):
            name = member.orig_filename.encode("cp437").decode(encoding)
    return name.replace("\\", "/")
