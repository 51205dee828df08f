"""Questions, ratings and the question log."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel

from qa.reply import Status
from railqa.question_log import Asked
from railqa.requests import read_request
from ui.api.access import Home, Staff, Trainer
from ui.api.lanes import ASKING
from ui.api.monitoring import ask_on_record

router = APIRouter(prefix="/api", tags=["asking"])


async def _body(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_body)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
Limit = Annotated[int, Query(ge=1, le=500)]


class Question(BaseModel):
    question: str
    conversation: str | None = None


class Choice(BaseModel):
    id: str
    label: str


class Match(BaseModel):
    id: str
    score: float
    document: str
    clause: str
    title: str
    source: str
    text: str


class Answer(BaseModel, extra="allow"):
    status: Status
    answer: str
    heard: str | None
    choices: list[Choice]
    matches: list[Match]
    entry: str


class Rating(BaseModel):
    entry: str
    correct: bool


def body_of(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The OpenAPI description of a body that the route reads for itself."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


@router.post("/ask", openapi_extra=body_of("application/json", Question.model_json_schema()))
async def ask(visitor: Staff, railqa: Home, body: Body) -> Answer:
    """Answer a question. One account's requests that share a `conversation` may follow up on one another."""
    question, conversation = read_request(body, allow_audio=False, scope=f"api {visitor.name}")
    reply, entry = await ASKING.run(ask_on_record, railqa, str(question), conversation)
    return Answer(**reply.to_json(), entry=entry)


@router.post("/ratings", status_code=204)
def rate(_: Staff, railqa: Home, rating: Rating) -> None:
    """Mark a reply right or wrong, by its `entry`."""
    railqa.log.rate(rating.entry, rating.correct)


@router.get("/log")
def log(_: Trainer, railqa: Home, offset: Offset = 0, limit: Limit = 50) -> list[Asked]:
    """The question log, newest first. For trainers."""
    return railqa.log.recent(offset, limit)
