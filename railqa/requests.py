"""The JSON requests and replies of `railqa ask --jsonl` and of the HTTP API."""

import json
from pathlib import Path
from typing import Any

from common.errors import InputError
from qa.reply import Reply
from railqa.facade import RailQA

LONGEST_REQUEST = 64 * 1024
_LONGEST_KEY = 200
_FORM = '请求应是一个 JSON 对象，例如 {"question": "标准轨距是多少"}。'


def answer_request(railqa: RailQA, request: bytes, allow_audio: bool, scope: str = "") -> Reply:
    asked, conversation = read_request(request, allow_audio, scope)
    return (
        railqa.ask_aloud(asked, conversation) if isinstance(asked, Path) else railqa.ask(asked, conversation)
    )


def read_request(request: bytes, allow_audio: bool, scope: str = "") -> tuple[str | Path, str | None]:
    """`audio` names a file, so only local callers may use it. Different scopes' conversations never meet."""
    fields = _parse(request)
    question, audio, key = fields.get("question"), fields.get("audio"), fields.get("conversation")
    if key is not None and (not isinstance(key, str | int) or len(str(key)) > _LONGEST_KEY):
        raise InputError(f"conversation 应是不超过 {_LONGEST_KEY} 个字的字符串。")
    conversation = None if key in (None, "") else f"{scope}\0{key}"
    if audio is not None and not allow_audio:
        raise InputError("这里不接受 audio。请用 question 发送文字。")
    if isinstance(audio, str) and question is None:
        return Path(audio), conversation
    if not isinstance(question, str) or audio is not None:
        raise InputError(f"请提供字符串 question{' 或 audio，二者选一' if allow_audio else ''}。{_FORM}")
    return question, conversation


def _parse(request: bytes) -> dict[str, Any]:
    if len(request) > LONGEST_REQUEST:
        raise InputError(f"请求超过了 {LONGEST_REQUEST // 1024} KB。请缩短问题。")
    try:
        fields = json.loads(request)
    except (ValueError, RecursionError) as error:
        raise InputError(f"请求不是 UTF-8 编码的有效 JSON。{_FORM}") from error
    if not isinstance(fields, dict):
        raise InputError(_FORM)
    return fields


def error_json(error: Exception) -> dict[str, str]:
    return {"status": "error", "message": str(error)}
