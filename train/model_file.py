"""A tagger or grader on disk: one file in the folder that the user names, replaced only by a whole one."""

import json
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common.errors import ModelError, StorageError
from knowledge_base.files import replacing

_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class ModelFile:
    """`kind` is the command that trains it. `version` is its format's."""

    kind: str
    version: int

    def path(self, folder: Path) -> Path:
        return folder / f"{self.kind}.model"

    def prepare(self, folder: Path) -> None:
        """Before a long training, makes sure that its result can be saved."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise StorageError(
                f"无法把模型存到 {folder}（{error.strerror}）。请用 --model 指定一个可以写入的文件夹。"
            ) from error

    def save(self, folder: Path, manifest: Mapping[str, Any], parts: Mapping[str, bytes]) -> None:
        self.prepare(folder)
        with replacing(self.path(folder)) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(_MANIFEST, json.dumps({"version": self.version, **manifest}))
            for name, content in parts.items():
                archive.writestr(name, content)

    def load(self, folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The manifest and the parts that were saved."""
        path, remedy = self.path(folder), f"railqa {self.kind} train"
        if not path.is_file():
            raise ModelError(f"{folder} 里没有 {path.name}。请检查 --model，或先用 {remedy} 训练一个模型。")
        try:
            with zipfile.ZipFile(path) as archive:
                parts = {name: archive.read(name) for name in archive.namelist()}
            manifest = json.loads(parts.pop(_MANIFEST))
        except (OSError, zipfile.BadZipFile, KeyError, ValueError) as error:
            raise ModelError(f"{path} 已损坏或无法读取。请重新复制，或用 {remedy} 重新训练。") from error
        if manifest.pop("version") > self.version:
            raise ModelError(f"{path} 是更新版本的 RailQA 训练的。请先升级 RailQA。")
        return manifest, parts
