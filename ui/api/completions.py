"""OpenAI's chat completions, so that existing chat clients can ask."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import uuid4

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel

from railqa import InputError, RailQA, Reply
from ui.api.access import Home, Staff
from ui.api.lanes import ASKING
from ui.api.monitoring import ask_on_record

MODEL = "railqa"
EARLIER_TURNS = 5
router = APIRouter(prefix="/v1", tags=["OpenAI"])


class Part(BaseModel):
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content)
        return self.content or ""


class Completion(BaseModel):
    messages: list[Message]
    model: str = MODEL
    stream: bool | None = False


@router.get("/models")
def models(_: Staff) -> dict[str, Any]:
    """The one model, `railqa`."""
    return {"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}]}


@router.post("/chat/completions")
async def complete(_: Staff, railqa: Home, completion: Completion) -> Response:
    """Answer the last user message. The user messages before it are its conversation."""
    questions = [message.text for message in completion.messages if message.role == "user"]
    if not questions:
        raise InputError("messages 里没有 role 为 user 的消息。请把问题放在其中。")
    conversation = uuid4().hex
    text = _in_words(await ASKING.run(_replayed, railqa, questions, conversation))
    head = {"id": f"chatcmpl-{conversation}", "created": int(time.time()), "model": MODEL}
    if completion.stream:
        return StreamingResponse(_events(head, text), media_type="text/event-stream")
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return JSONResponse(head | {"object": "chat.completion", "choices": [choice]})


def _replayed(railqa: RailQA, questions: list[str], conversation: str) -> Reply:
    """A client may edit or repeat any turn, so the conversation is replayed and not remembered."""
    for earlier in questions[-EARLIER_TURNS - 1 : -1]:
        with suppress(InputError):
            railqa.ask(earlier, conversation)
    return ask_on_record(railqa, questions[-1], conversation)[0]


def _in_words(reply: Reply) -> str:
    parts = [reply.answer]
    if point := reply.point:
        parts += [point.text] * (point.text != reply.answer) + [f"出处：{point.source}"]
    parts += [f"{n}. {choice.label}（{choice.point.source}）" for n, choice in enumerate(reply.choices, 1)]
    return "\n\n".join(parts)


def _events(head: dict[str, Any], text: str) -> Iterator[str]:
    deltas = [
        {"role": "assistant", "content": ""},
        *({"content": line} for line in text.splitlines(True)),
        {},
    ]
    for delta in deltas:
        choice = {"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}
        yield f"data: {json.dumps(head | {'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"
    yield "data: [DONE]\n\n"
