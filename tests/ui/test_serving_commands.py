import re
import socket
import ssl
import subprocess
import sys

import httpx
import pytest

from ui.web.certificates import generated_certificate

COMMAND = [sys.executable, "-m", "ui.cli"]


@pytest.fixture
def railqa(tmp_path):
    def run(*arguments, typed=""):
        command = [*COMMAND, *arguments, "--home", str(tmp_path)]
        return subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", timeout=120)

    return run


def test_an_empty_home_is_served_over_https_and_a_token_passes_a_proxy(railqa, tmp_path):
    assert railqa("users", "add", "工长", "--role", "trainer", typed="short\n").returncode == 2
    assert railqa("users", "add", "工长", "--role", "trainer", typed="long enough\n").returncode == 0
    proxied = {"X-Forwarded-For": "192.0.2.1"}
    headers = proxied | {"Authorization": f"Bearer {railqa('users', 'token', '工长').stdout.strip()}"}
    command = [*COMMAND, "serve", "--https", "--port", "0", "--home", str(tmp_path)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            url = re.search(r"https://\S+", server.stderr.readline())[0]
            trust = ssl.create_default_context(cafile=tmp_path / "https" / "railqa.crt")
            with httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=60) as http:
                assert "知识库是空的" in http.post("/api/ask", json={"question": "轨距"}).json()["message"]
                assert http.get("/api/log", headers=proxied).status_code == 401
                assert http.get("/api/log", headers=headers).json() == []
                token_id = re.search(r"令牌 (\w+)", railqa("users", "list").stdout)[1]
                assert railqa("users", "revoke", token_id).returncode == 0
                assert http.get("/api/log", headers=headers).status_code == 401
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def test_a_port_in_use_and_a_bad_certificate_get_a_message(railqa, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = railqa("serve", "--port", str(taken.getsockname()[1]))
    assert (refused.returncode, "已被占用" in refused.stderr) == (2, True)
    refused = railqa("serve", "--port", "0", "--cert", str(tmp_path / "absent.pem"))
    assert (refused.returncode, "无法使用证书" in refused.stderr) == (2, True)


def test_a_generated_certificate_is_kept_until_it_lacks_a_name(tmp_path):
    first = generated_certificate(tmp_path, ["192.0.2.1"]).read_bytes()
    assert generated_certificate(tmp_path, ["192.0.2.1"]).read_bytes() == first
    assert generated_certificate(tmp_path, ["192.0.2.2"]).read_bytes() != first
