"""The health check and Prometheus metrics."""

import time

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, Histogram, generate_latest

from railqa import RailQA, Reply
from ui.api.access import Home, Staff

router = APIRouter(tags=["monitoring"])
_QUESTIONS = Counter("railqa_questions", "Questions, by the status of the reply.", ["status"])
_ANSWERING = Histogram("railqa_answer_seconds", "Time taken to answer a question.")
_POINTS = Gauge("railqa_points", "Knowledge points in force.")
HEARING_SECONDS = Histogram("railqa_hearing_seconds", "Time taken to transcribe a recording.")


def ask_on_record(railqa: RailQA, question: str, conversation: str | None) -> tuple[Reply, str]:
    """The reply, and its id in the question log."""
    started = time.perf_counter()
    reply = railqa.ask(question, conversation)
    _ANSWERING.observe(time.perf_counter() - started)
    _QUESTIONS.labels(reply.status).inc()
    return reply, railqa.log.record(question, reply, conversation)


@router.get("/health")
@router.get("/api/health", include_in_schema=False)
def health(railqa: Home) -> dict[str, str]:
    """200 while the database can be read, else 503. It needs no account."""
    railqa.store.revision()
    return {"status": "ok"}


@router.get("/metrics", response_class=Response)
def metrics(_: Staff, railqa: Home) -> Response:
    """Prometheus metrics. They hold no question's text."""
    _POINTS.set(len(railqa.points()))
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
