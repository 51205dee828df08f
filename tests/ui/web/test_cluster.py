"""Two real servers on one PostgreSQL, behind the nginx configuration that is shipped."""

import os
import shlex
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Event

import httpx
import pytest
import trustme
from playwright.sync_api import expect

from railqa import Point, RailQA, Settings, StorageError
from railqa.accounts import Role
from tests.programs import PASSWORD, PASSWORD_IN_URL, eventually, free_port, program

DEPLOY = Path(__file__).parents[3] / "deploy"
TWINS = [
    Point("ballasted", "有砟轨道曲线超高最大值不得大于150mm。"),
    Point("slab", "无砟轨道曲线超高最大值不得大于175mm。"),
]
GAUGE = Point("gauge", "我国铁路的标准轨距为1435mm。", questions=("标准轨距是多少",))
_NGINX_MAIN = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
    include railqa.conf;
}
"""


def substituted(text, values):
    for old, new in values.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def is_healthy(http):
    with suppress(httpx.TransportError):
        return http.get("/health").is_success


class Server:
    """Started by the unit's own command line, with the shipped settings."""

    def __init__(self, folder, url):
        self.port, self._folder, self._url = free_port(), folder, url
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=120, trust_env=False)
        self.log = folder / f"{self.port}.log"

    def start(self):
        lines = shlex.split((DEPLOY / "railqa.env").read_text("utf-8"), comments=True)
        settings = dict(line.split("=", 1) for line in lines)
        settings |= {"RAILQA_DATABASE_URL": self._url, "RAILQA_VOICE": "system"}
        settings |= dict.fromkeys(["RAILQA_CACHE", "HF_HUB_CACHE"], str(self._folder / "no models"))
        line = (DEPLOY / "railqa@.service").read_text("utf-8").partition("ExecStart=")[2].partition("\n")[0]
        values = {"%S": ".", "%i": self.port, "${RAILQA_LISTEN}": settings["RAILQA_LISTEN"]}
        values["$RAILQA_OPTIONS"] = settings["RAILQA_OPTIONS"]
        command = [sys.executable, "-m", "ui.cli", *substituted(line, values).split()[1:]]
        environment = os.environ | settings | {"PYTHONPATH": str(DEPLOY.parent), "TMPDIR": str(self._folder)}
        with self.log.open("a") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, env=environment, stderr=log)

    def wait(self):
        eventually(lambda: self.is_killed or is_healthy(self.http), 300)
        assert not self.is_killed, self.log.read_text("utf-8")

    @property
    def is_killed(self):
        return self._process.poll() is not None

    def kill(self):
        self._process.kill()
        self._process.wait()

    def answered(self, headers):
        lines = self.http.get("/metrics", headers=headers).text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith("railqa_questions_total"))


class Cluster:
    def __init__(self, folder, url, stack):
        nginx, port, authority = program("nginx"), free_port(), trustme.CA()
        self.railqa = stack.enter_context(RailQA.open(folder / "admin", Settings(database_url=url)))
        for point in (*TWINS, GAUGE):
            self.railqa.knowledge.add(point)
        self.railqa.accounts.add("wang", "long enough", Role.MAINTAINER)
        self.token = {"Authorization": f"Bearer {self.railqa.accounts.add_token('wang')}"}
        self.servers = [Server(folder, url), Server(folder, url)]
        for server in self.servers:
            server.start()
            stack.callback(server.kill)
            stack.callback(server.http.close)

        issued = authority.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(folder / "server.pem")
        issued.private_key_pem.write_to_path(folder / "server.key")
        values = {"listen 443": f"listen 127.0.0.1:{port}", "/etc/railqa/": f"{folder}/"}
        values |= {f":{old} ": f":{new.port} " for old, new in zip((7861, 7862), self.servers, strict=True)}
        (folder / "railqa.conf").write_text(
            substituted((DEPLOY / "nginx.conf").read_text("utf-8"), values), "utf-8"
        )
        (folder / "nginx.conf").write_text(_NGINX_MAIN)
        for server in self.servers:
            server.wait()
        proxy = stack.enter_context(
            subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"])
        )
        stack.callback(proxy.kill)
        self.url, self._trust = f"https://127.0.0.1:{port}", ssl.create_default_context()
        authority.configure_trust(self._trust)
        self.http = stack.enter_context(self.client(headers=self.token))
        eventually(lambda: is_healthy(self.http))

    def client(self, **options):
        return httpx.Client(base_url=self.url, verify=self._trust, timeout=120, trust_env=False, **options)

    def ask(self, question, server=None, **fields):
        http = server.http if server else self.http
        response = http.post("/api/ask", json={"question": question, **fields}, headers=self.token)
        assert response.status_code == 200, response.text
        return response.json()

    def found(self, question, server):
        return [match["id"] for match in self.ask(question, server)["matches"]]

    @contextmanager
    def under_load(self):
        """Asks and writes without pause. Every question must be answered; a write may be refused, clearly."""
        stop, numbers, answers, acknowledged = Event(), count(), [], []

        def keep_asking():
            while not stop.is_set():
                answers.append(self.ask("标准轨距是多少", conversation=str(next(numbers)))["answer"])
                assert "1435" in answers[-1]

        def keep_writing():
            while not stop.wait(0.05):
                point = {"id": f"{id(stop)}-{next(numbers)}", "text": "信号机每月检查。"}
                response = self.http.post("/api/points", json=point)
                if response.status_code == 201:
                    acknowledged.append(point["id"])
                else:
                    assert (response.status_code, "请稍后重试" in response.json()["message"]) == (503, True)

        def goes_on(writing=True):
            asked, written = len(answers), len(acknowledged)
            eventually(
                lambda: (
                    any(client.done() for client in clients)
                    or (len(answers) > asked + 20 and (len(acknowledged) > written + 4 or not writing))
                )
            )

        with ThreadPoolExecutor(6) as pool:
            clients = [pool.submit(work) for work in [keep_asking] * 4 + [keep_writing] * 2]
            try:
                goes_on()
                yield goes_on
                goes_on()
            finally:
                stop.set()
        for client in clients:
            client.result()
        assert set(acknowledged) <= {point.id for point in eventually(self._stored)}

    def _stored(self):
        with suppress(StorageError):
            return self.railqa.store.points()


@pytest.fixture(scope="module")
def running(postgres, tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), postgres.new_database(), stack)


@pytest.fixture
def cluster(running):
    """Both servers are up, whatever the last test did to them."""
    for server in running.servers:
        if server.is_killed:
            server.start()
        server.wait()
    return running


@pytest.fixture(scope="module")
def chromium(launch):
    with launch("--ignore-certificate-errors") as browser:
        yield browser


def test_behind_the_proxy_nobody_is_local(cluster):
    with cluster.client() as stranger:
        for headers in ({}, {"Host": "localhost"}, {"X-Forwarded-For": "127.0.0.1"}):
            assert stranger.post("/api/ask", json={"question": "轨距"}, headers=headers).status_code == 401
        assert stranger.get("/maintainer/").headers["location"].startswith("/login")


def test_a_sign_in_and_a_sign_out_hold_on_every_server(cluster):
    def statuses():
        headers = {"Cookie": cookie.partition(";")[0], "X-Forwarded-For": "127.0.0.1"}
        return [server.http.get("/api/documents", headers=headers).status_code for server in cluster.servers]

    with cluster.client() as browser:
        cookie = browser.post("/login", data={"name": "wang", "password": "long enough"}).headers[
            "set-cookie"
        ]
        assert "Secure" in cookie
        assert statuses() == [200, 200]
        browser.post("/logout")
    assert statuses() == [401, 401]


def test_one_address_that_guesses_passwords_does_not_lock_out_the_others(cluster):
    def sign_in(address, name, password):
        form, headers = {"name": name, "password": password}, {"X-Forwarded-For": address}
        return cluster.servers[0].http.post("/login", data=form, headers=headers).status_code

    names = map(str, count())
    eventually(lambda: sign_in("192.0.2.1", next(names), "wrong") == 429, 600)
    assert sign_in("192.0.2.2", "wang", "long enough") == 303


def test_changes_and_conversations_reach_the_other_server(cluster):
    first, second = cluster.servers
    choices = cluster.ask("曲线超高最大值是多少", first, conversation="key")["choices"]
    assert cluster.ask("第二个", second, conversation="key")["matches"][0]["id"] == choices[1]["id"]
    first.http.post("/api/points", json={"id": "oil", "text": "护轨螺栓每季度涂油一次。"})
    assert "oil" in cluster.found("护轨螺栓多久涂油", first)
    eventually(lambda: "oil" in cluster.found("护轨螺栓多久涂油", second))
    second.http.delete("/api/points/oil")
    assert "oil" not in cluster.found("护轨螺栓多久涂油", second)
    eventually(lambda: "oil" not in cluster.found("护轨螺栓多久涂油", first))


def test_a_maintainer_signs_in_imports_and_chats(cluster, visit, tmp_path):
    page = visit(f"{cluster.url}/maintainer/", width=1100)
    page.get_by_label("账号").fill("wang")
    page.get_by_label("密码").fill("long enough")
    page.get_by_role("button", name="登录").click()
    page.get_by_text("文件名称、版本和训练").click()
    page.get_by_label("导入后需要时自动训练").uncheck()
    (tmp_path / "夜间.csv").write_text("问题,内容\n天黑了怎么干,夜间作业应有照明。\n", "utf-8")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="选择文件").click()
    chooser.value.set_files(tmp_path / "夜间.csv")
    page.get_by_text("确认导入").click()
    expect(page.locator("#importing")).to_contain_text("已导入：新增 1 条")

    page.goto(cluster.url)
    expect(page.locator(".welcome .choice").first).to_be_visible()
    before = [server.answered(cluster.token) for server in cluster.servers]
    replies = page.locator(".reply")

    def chats_on_both():
        said = replies.count()
        page.get_by_label("问题").fill("曲线超高最大值是多少")
        page.keyboard.press("Enter")
        replies.nth(said).locator(".choice", has_text="无砟").click()
        expect(replies.nth(said + 1).locator(".answer")).to_contain_text("175mm")
        return all(s.answered(cluster.token) > n for s, n in zip(cluster.servers, before, strict=True))

    eventually(chats_on_both)
    replies.last.get_by_text("答错了").click()
    expect(page.locator("#notice")).to_contain_text("已记下")
    assert False in [asked.correct for asked in cluster.railqa.log.recent()]


def test_questions_outlast_a_restart_of_postgresql_and_all_recovers(cluster, outage):
    with cluster.under_load() as goes_on, outage():
        for server in cluster.servers:
            eventually(lambda server=server: server.http.get("/health").status_code == 503)
        goes_on(writing=False)
        refusal = cluster.http.delete("/api/points/slab")
        assert (refusal.status_code, "连不上数据库" in refusal.text) == (503, True)
    for server in cluster.servers:
        server.wait()
    assert cluster.http.post("/api/points", json={"id": "after", "text": "接触网每半年巡视一次。"}).is_success
    for server in cluster.servers:
        eventually(lambda server=server: "after" in cluster.found("接触网多久巡视", server))
        shown = server.log.read_text("utf-8") + refusal.text
        assert "已恢复" in shown
        assert not any(words in shown for words in (PASSWORD, PASSWORD_IN_URL, "Traceback"))


def test_a_killed_server_costs_no_answer_and_no_acknowledged_write(cluster):
    with cluster.under_load():
        cluster.servers[0].kill()
