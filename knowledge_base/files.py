"""Opening users' files and writing ours, with a message for everything that can be wrong with them."""

import io
import os
import re
import zipfile
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from common.errors import InputError, RailQAError, StorageError
from knowledge_base import limits

_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SIGNATURES = {
    b"%PDF-": "pdf",
    b"{\\rtf": "rtf",
    b"\x89PNG": "png",
    b"\xff\xd8\xff": "jpg",
    b"Rar!": "rar",
    b"\x1f\x8b": "gz",
}
_TEXT_SUFFIXES = {"csv", "tsv", "txt", "md", "markdown"}
_CONTENT_OF_SUFFIX = {"xlsm": "xlsx", "docm": "docx"} | dict.fromkeys(_TEXT_SUFFIXES, "text")
_READABLE = {"text", "xlsx", "xls", "docx", "pdf"}
_SAVE_AS = dict.fromkeys(["doc", "wps", "rtf", "odt"], "Word 文档（.docx）") | dict.fromkeys(
    ["et", "ods", "xlsb"], "Excel 工作簿（.xlsx）"
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff\ud800-\udfff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def read_file(path: Path) -> tuple[str, bytes]:
    """A file's kind (text, xlsx, xls, docx or pdf) and bytes, once its content is known to fit its name."""
    data = read_bytes(path)
    suffix = path.suffix.lower().lstrip(".")
    named, found = _CONTENT_OF_SUFFIX.get(suffix, suffix or "text"), _content(path, data)
    if target := _SAVE_AS.get(named) or _SAVE_AS.get(found):
        old = named if named in _SAVE_AS else found
        raise InputError(
            f"{path.name} 是 .{old} 格式，不能直接读取。请用 Office 或 WPS 打开，另存为 {target}。"
        )
    if named not in _READABLE:
        raise InputError(
            f"不支持 {path.name} 的格式。请使用 .csv、.xlsx、.xls、.docx、.pdf、.md 或 .txt 文件。"
        )
    if (
        found == "text" != named
        and b"\0" in data[:4096]
        and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    ):
        raise InputError(
            f"{path.name} 的内容不是 .{suffix} 格式：可能被文档加密软件加密了、已损坏，或者只是临时文件。"
            "请先解密，或打开后重新另存。"
        )
    if found != named:
        actual = "文本或网页" if found == "text" else f" .{found} "
        raise InputError(
            f"{path.name} 的扩展名与内容不符：它其实是{actual}文件。请改正扩展名，或打开后重新另存。"
        )
    return found, data


def read_text(path: Path) -> str:
    """A text file of any name, with every character as it was written."""
    data = read_bytes(path)
    if (found := _content(path, data)) != "text":
        raise InputError(f"{path.name} 是 .{found} 文件，这里需要文本文件。请另存为 UTF-8 文本后重试。")
    return _exact_text(path, data)


def decode(path: Path, data: bytes) -> str:
    return clean(_exact_text(path, data))


def _exact_text(path: Path, data: bytes) -> str:
    # Guessing can take UTF-8 with rare characters for something else, so it comes second.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    best = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=10, preemptive_behaviour=False
    ).best()
    if best is None or "\0" in str(best).rstrip("\0"):
        raise InputError(
            f"{path.name} 不是 UTF-8、GBK 或 UTF-16 编码的文本，或者已被截断。请另存为 UTF-8 后重试。"
        )
    return str(best).rstrip("\0").removeprefix("\ufeff")


def clean(text: str) -> str:
    """The text with plain line ends and no invisible characters."""
    return _INVISIBLE.sub("", _LINE_END.sub("\n", text))


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """For calls into a format's library, which may raise anything on a damaged file."""
    try:
        yield
    except RailQAError:
        raise
    except Exception as error:
        raise damaged(path) from error


def damaged(path: Path) -> InputError:
    return InputError(f"{path.name} 已损坏或不完整（可能没有复制完）。请重新复制，或打开后重新另存。")


def encrypted(path: Path) -> InputError:
    return InputError(f"{path.name} 已加密。请用密码打开，另存一份不带密码的文件。")


def too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path.name} 超过了{limit}的上限。请拆成几个文件。")


@contextmanager
def workspace(home: Path) -> Iterator[Path]:
    """A temporary folder in the home, because the system's is often too small for models."""
    try:
        home.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=home, prefix=".work-") as folder:
            yield Path(folder)
    except OSError as error:
        where = error.filename or "文件"
        raise StorageError(
            f"无法写入 {where}（{error.strerror}）。请确认文件夹存在、可写，且磁盘未满。"
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the place of `path` only once it is whole."""
    partial = path.parent / f".{uuid4().hex}.partial"
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise StorageError(
            f"无法写入 {path}（{error.strerror}）。请确认文件夹存在、磁盘未满，且文件没有被其他程序打开。"
        ) from error
    finally:
        if partial.exists():
            partial.unlink()


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"{path} 是文件夹。请指定其中的文件。")
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise too_large(path, f"单个文件 {limits.FILE_BYTES // limits.MEGABYTE} MB ")
        data = path.read_bytes()
    except FileNotFoundError as error:
        raise InputError(f"找不到文件 {path}。请检查路径。") from error
    except OSError as error:
        raise InputError(
            f"无法读取 {path}（{error.strerror}）。请检查权限，并关闭正在使用它的程序。"
        ) from error
    if not data:
        raise InputError(f"{path.name} 是空文件。请检查是否选错了文件，或者还没有保存。")
    return data


def _content(path: Path, data: bytes) -> str:
    if data.startswith(b"PK\x03\x04"):
        return _zip_content(path, data)
    # Viewers allow a few bytes before a PDF's signature, and some servers add them.
    if path.suffix.lower() == ".pdf" and b"%PDF-" in data[:1024]:
        return "pdf"
    if not data.startswith(_OLE):
        return next((kind for signature, kind in _SIGNATURES.items() if data.startswith(signature)), "text")
    # An OLE file lists its streams by name, in UTF-16.
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise encrypted(path)
    for stream, kind in (("WordDocument", "doc"), ("Workbook", "xls"), ("Book", "xls")):
        if f"{stream}\0".encode("utf-16-le") in data:
            return kind
    raise damaged(path)


def _zip_content(path: Path, data: bytes) -> str:
    with parsing(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise encrypted(path)
    # zipfile never yields more than a member's declared size, so the declared sizes are a true bound.
    if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        raise too_large(path, f"解压后 {limits.UNPACKED_BYTES // limits.MEGABYTE} MB ")
    folders = {member.filename.partition("/")[0] for member in members}
    return "docx" if "word" in folders else "xlsx" if "xl" in folders else "zip"
