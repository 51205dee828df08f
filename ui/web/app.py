"""The whole web application: the API, signing in, and a Gradio page for each role."""

import mimetypes
from collections.abc import Callable
from dataclasses import dataclass

import gradio as gr
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from railqa import RailQA
from railqa.accounts import Role
from ui.api import asking, monitoring, speech
from ui.api.access import Policy
from ui.api.errors import handle_errors
from ui.api.gate import Gate
from ui.web import signing_in
from ui.web.chat import Chat
from ui.web.mounting import mount
from ui.web.page import Page
from ui.web.rendering import STATIC

# Every ten minutes, uploads more than an hour old are deleted.
_DELETE_UPLOADS = (600, 3600)


@dataclass(frozen=True)
class Section:
    path: str
    role: Role
    title: str
    tabs: dict[str, Callable[[Page], object]]


# The front page is last, because it is mounted over every other path.
SECTIONS = (Section("/", Role.STAFF, "铁路规章问答", {"问答": Chat}),)


def create_app(railqa: RailQA, policy: Policy) -> FastAPI:
    # The Windows registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="RailQA", version="1", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    app.state.railqa = railqa
    app.add_middleware(Gate, policy=policy)
    handle_errors(app)
    for routes in (asking, speech, monitoring):
        app.include_router(routes.router)
    app.include_router(signing_in.routes(policy.accounts))
    app.mount("/ui", StaticFiles(directory=STATIC))
    for section in SECTIONS:
        mount(app, _build(railqa, section), section.path, section.role)
    return app


def _build(railqa: RailQA, section: Section) -> gr.Blocks:
    with gr.Blocks(title=section.title, analytics_enabled=False, delete_cache=_DELETE_UPLOADS) as blocks:
        page = Page(railqa, blocks, section.path)
        with gr.Tabs(elem_id="tabs"):
            for label, fill in section.tabs.items():
                with gr.Tab(label) as page.tab:
                    fill(page)
    return blocks
