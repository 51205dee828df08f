"""Every failure as JSON, with a status that fits it."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from common.errors import Conflict
from railqa import InputError, RailQAError


def error_response(request: Request, error: Exception) -> JSONResponse:
    status, message = _explain(error)
    body: dict[str, object] = {"status": "error", "message": message}
    # OpenAI's clients and Gradio's pages each look for the message in a place of their own.
    if request.scope["path"].startswith("/v1/"):
        body["error"] = {"message": message, "type": "invalid_request_error" if status < 500 else "api_error"}
    elif "/gradio_api/" in request.scope["path"]:
        body["error"] = message
    return JSONResponse(body, status, getattr(error, "headers", None))


def handle_errors(app: FastAPI) -> None:
    for kind in (RailQAError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, error_response)


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}：{fault['msg']}" for fault in error.errors()[:3])
        return 422, f"请求的格式不对（{'；'.join(faults)}）。格式见 /api/openapi.json。"
    return 409 if isinstance(error, Conflict) else 400 if isinstance(error, InputError) else 503, str(error)
