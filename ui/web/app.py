"""The whole web application: the API, signing in, and a Gradio page for each role."""

import mimetypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gradio as gr
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from railqa import RailQA
from railqa.accounts import Role
from ui.api import asking, completions, downloads, monitoring, points, speech
from ui.api.access import SAMPLE_IS_FIXED, Policy
from ui.api.errors import handle_errors
from ui.api.gate import Gate
from ui.web import signing_in
from ui.web.corrosion import grading
from ui.web.corrosion import training as grader_training
from ui.web.maintainer.editing import Editing
from ui.web.maintainer.glossary import Glossary
from ui.web.maintainer.importing import Importing
from ui.web.maintainer.keeping import Files, History
from ui.web.maintainer.users import Users
from ui.web.mounting import mount
from ui.web.page import Page, view
from ui.web.rendering import STATIC, render
from ui.web.staff.browsing import Browsing
from ui.web.staff.chat import Chat
from ui.web.staff.practising import Practising
from ui.web.trainer import testing
from ui.web.trainer.queue import Log, Queue
from ui.web.trainer.training import Training
from ui.web.workbench import annotating, exchanging, extracting, modelling
from ui.web.workbench.configuring import Configuring
from ui.web.workbench.corpus_page import CorpusPage
from ui.web.workbench.counting import Counting

# Every ten minutes, uploads more than an hour old are deleted.
_DELETE_UPLOADS = (600, 3600)


@dataclass(frozen=True)
class Section:
    path: str
    role: Role
    title: str
    # Each is called with the section's page.
    tabs: dict[str, Callable[[Any], object]]
    page: type[Page] = Page


# The front page is last, because it is mounted over every other path.
SECTIONS = (
    Section(
        "/maintainer/",
        Role.MAINTAINER,
        "维护 · 铁路规章问答",
        {
            "导入": Importing,
            "知识点": Editing,
            "口语": Glossary,
            "历史": History,
            "备份": Files,
            "账号": Users,
        },
    ),
    Section(
        "/trainer/",
        Role.TRAINER,
        "培训 · 铁路规章问答",
        {"评测": testing.Testing, "训练": Training, "待处理": Queue, "提问记录": Log},
    ),
    Section(
        "/entities/",
        Role.TRAINER,
        "实体 · 铁路规章问答",
        {
            "标注": annotating.editor,
            "导入导出": exchanging.Exchanging,
            "模型": modelling.Modelling,
            "提取": extracting.Extracting,
            "统计": Counting,
            "设置": Configuring,
        },
        CorpusPage,
    ),
    Section(
        "/corrosion/training/",
        Role.TRAINER,
        "锈蚀模型 · 铁路规章问答",
        {"训练": grader_training.Training, "拍照和称重": grading.instructions},
    ),
    Section(
        "/corrosion/",
        Role.STAFF,
        "锈蚀 · 铁路规章问答",
        {"评级": grading.Grading, "拍照和称重": grading.instructions},
    ),
    Section("/", Role.STAFF, "铁路规章问答", {"问答": Chat, "查阅": Browsing, "练习": Practising}),
)


def create_app(railqa: RailQA, policy: Policy) -> FastAPI:
    # The Windows registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="RailQA", version="1", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    app.state.railqa = railqa
    app.add_middleware(Gate, policy=policy, remote_accounts=railqa.store.database.is_shared)
    handle_errors(app)
    for routes in (asking, speech, points, downloads, testing, completions, monitoring):
        app.include_router(routes.router)
    for routes in (annotating, exchanging, modelling, extracting, grader_training):
        app.include_router(routes.router)
    app.include_router(signing_in.routes(policy.accounts))
    app.mount("/ui", StaticFiles(directory=STATIC))
    for section in SECTIONS:
        mount(app, _build(railqa, section), section.path, section.role)
    return app


def _build(railqa: RailQA, section: Section) -> gr.Blocks:
    with gr.Blocks(title=section.title, analytics_enabled=False, delete_cache=_DELETE_UPLOADS) as blocks:
        page = section.page(railqa, blocks, section.path)
        if railqa.is_sample and section.role is Role.MAINTAINER:
            view(value=render("knowledge.sample", message=SAMPLE_IS_FIXED))
            return blocks
        with gr.Tabs(elem_id="tabs"):
            for place, (label, fill) in enumerate(section.tabs.items()):
                with gr.Tab(label) as tab:
                    page.shown = [tab.select] if place else [tab.select, blocks.load]
                    fill(page)
    return blocks
