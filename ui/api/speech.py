"""Speech in and out. A recording is held in memory only, until it is transcribed."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from qa.reply import NOT_HEARD
from railqa.accounts import Role
from speech.sound import Sound
from ui.api.access import Home, Staff, Trainer
from ui.api.asking import Body, body_of
from ui.api.lanes import HEARING, SPEAKING
from ui.api.monitoring import HEARING_SECONDS

router = APIRouter(prefix="/api", tags=["speech"])


class Transcript(BaseModel):
    heard: str
    message: str | None


class Speech(BaseModel):
    text: str
    stream: bool = False


class VoiceStatus(BaseModel):
    ready: bool
    may_fetch: bool
    fetching: bool = False
    message: str = ""
    done: int = 0
    total: int = 0


@router.post("/hear", openapi_extra=body_of("audio/*", {"type": "string", "format": "binary"}))
async def hear(_: Staff, railqa: Home, recording: Body) -> Transcript:
    """Transcribe the body, a recording of up to 60 seconds. `heard` is empty for silence or noise."""

    def transcribe() -> str:
        with HEARING_SECONDS.time():
            return railqa.voice.hear(recording)

    heard = await HEARING.run(transcribe)
    return Transcript(heard=heard, message=None if heard else NOT_HEARD)


@router.post(
    "/say", response_class=Response, responses={200: {"content": {"audio/wav": {}, "audio/pcm": {}}}}
)
async def say(_: Staff, railqa: Home, speech: Speech) -> Response:
    """A WAV file, or with `stream`, little-endian 16-bit mono samples at `X-Sample-Rate` as they are made."""
    pieces = railqa.voice.speak(speech.text)
    # Made before the reply starts, so that a failure still gets its status.
    first = await SPEAKING.run(next, pieces)
    rest = SPEAKING.continued(pieces)
    if not speech.stream:
        return Response(Sound.join([first, *[piece async for piece in rest]]).wav(), media_type="audio/wav")

    async def samples() -> AsyncIterator[bytes]:
        yield first.pcm()
        async for piece in rest:
            yield piece.pcm()

    return StreamingResponse(samples(), media_type="audio/pcm", headers={"X-Sample-Rate": str(first.rate)})


@router.get("/voice")
def voice(visitor: Staff, railqa: Home) -> VoiceStatus:
    """Whether the recogniser's model is here, and how its download stands."""
    job = railqa.jobs.latest("fetch")
    fetching = bool(job and job.running)
    status = VoiceStatus(ready=railqa.voice.ready(), may_fetch=visitor.may(Role.TRAINER), fetching=fetching)
    if job and job.state != "done":
        status.message, status.done, status.total = job.message, job.done, job.total
    return status


@router.post("/voice/fetch", status_code=202)
def fetch(visitor: Trainer, railqa: Home) -> VoiceStatus:
    """Start to download the speech models. For trainers."""
    if not railqa.jobs.is_running("fetch"):
        railqa.jobs.start("fetch", lambda job: railqa.voice.fetch(job.progress))
    return voice(visitor, railqa)
