"""The commands that serve the pages and the API, and manage the accounts for them."""

import signal
import sys
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from railqa import InputError, RailQA
from railqa.accounts import Role
from ui.cli.options import Home, progress_bar

app = typer.Typer()
users = typer.Typer(help="管理网页和接口的账号、令牌。", no_args_is_help=True)
app.add_typer(users, name="users")

Name = Annotated[str, typer.Argument(help="账号名称。")]


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="监听的地址；0.0.0.0 让局域网也能访问，这时需要账号。")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="端口；0 表示任选一个空闲的。")] = 7860,
    sample: Annotated[bool, typer.Option("--sample", help="用自带的示例，不动自己的知识库。")] = False,
    open_browser: Annotated[bool, typer.Option("--open", help="就绪后打开浏览器。")] = False,
    open_asking: Annotated[bool, typer.Option("--open-asking", help="提问和查阅不需要账号。")] = False,
    https: Annotated[
        bool, typer.Option("--https", help="用自动生成的证书提供 HTTPS，手机才能用麦克风。")
    ] = False,
    cert: Annotated[Path | None, typer.Option(help="用这个 PEM 证书提供 HTTPS。")] = None,
    key: Annotated[Path | None, typer.Option(help="证书的私钥；和证书在同一个文件里时不用写。")] = None,
    name: Annotated[list[str] | None, typer.Option(help="访问本服务用的域名，可以写多次。")] = None,
    home: Home = None,
) -> None:
    """启动网页和 HTTP 接口。"""
    try:
        from ui.api.access import Policy, is_loopback
        from ui.web import certificates, server
    except ModuleNotFoundError as error:
        raise InputError(f"网页需要 {error.name}。请运行 pip install -r requirements.txt 后重试。") from error
    if key and not cert:
        raise InputError("--key 要和 --cert 一起用。")
    # Stopping by signal then cleans up as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(server.listen(host, port))
        railqa = own = stack.enter_context(RailQA.open(home))
        names = certificates.own_names(host, name or [])
        if https and not cert:
            cert = certificates.generated_certificate(own.store.home, names)
        if cert:
            server.check_certificate(cert, key)
        if sample:
            with progress_bar() as progress:
                railqa = stack.enter_context(RailQA.open_sample(home, progress))
        hosts = [f"[{each}]" if ":" in each else each for each in names]
        urls = [f"{'https' if cert else 'http'}://{each}:{listener.getsockname()[1]}/" for each in hosts]

        def announce() -> None:
            typer.echo(f"已就绪：{' '.join(urls)} （按 Ctrl+C 停止）", err=True)
            if not is_loopback(host) and not own.accounts.all():
                typer.echo("还没有账号。请先运行 railqa users add 名称 --role maintainer。", err=True)
            if not is_loopback(host) and not cert:
                typer.echo("没有加 --https：密码以明文传输，手机也不能用麦克风。", err=True)
            if open_browser:
                Thread(target=webbrowser.open, args=(urls[0],), daemon=True).start()

        server.run(
            railqa, Policy(own.accounts, host, open_asking, tuple(names)), listener, cert, key, announce
        )


def _new_password() -> str:
    if sys.stdin.isatty():
        return typer.prompt("密码", hide_input=True, confirmation_prompt="再输一遍", err=True)
    return sys.stdin.readline().rstrip("\r\n")


@users.command()
def add(
    name: Name,
    role: Annotated[Role, typer.Option(help="staff 职工，trainer 培训员，maintainer 维护员。")] = Role.STAFF,
    home: Home = None,
) -> None:
    """添加账号。密码按提示输入，或从标准输入读一行。"""
    with RailQA.open(home) as railqa:
        account = railqa.accounts.add(name, _new_password(), role)
    typer.echo(f"已添加{role.label}账号 {account.name}。", err=True)


@users.command("list")
def list_users(home: Home = None) -> None:
    """列出账号和各自的令牌。"""
    with RailQA.open(home) as railqa:
        tokens = railqa.accounts.tokens()
        for account in railqa.accounts.all():
            typer.echo(f"{account.name}\t{account.role}")
            for each in tokens:
                if each.account == account.name:
                    typer.echo(f"\t令牌 {each.id}\t{each.created[:10]}\t{each.label}")


@users.command()
def password(name: Name, home: Home = None) -> None:
    """重设密码，并让这个账号在所有浏览器里退出。"""
    with RailQA.open(home) as railqa:
        railqa.accounts.set_password(name, _new_password())
    typer.echo("密码已重设。", err=True)


@users.command()
def remove(name: Name, home: Home = None) -> None:
    """删除账号和它的全部令牌。"""
    with RailQA.open(home) as railqa:
        railqa.accounts.remove(name)
    typer.echo("账号已删除。", err=True)


@users.command()
def token(name: Name, label: Annotated[str, typer.Option(help="用途。")] = "", home: Home = None) -> None:
    """给程序生成一个令牌，权限与账号相同。令牌只显示这一次。"""
    with RailQA.open(home) as railqa:
        typer.echo(railqa.accounts.add_token(name, label))


@users.command()
def revoke(
    token_id: Annotated[str, typer.Argument(help="railqa users list 列出的令牌编号。")], home: Home = None
) -> None:
    """吊销一个令牌，立即生效。"""
    with RailQA.open(home) as railqa:
        railqa.accounts.revoke(token_id)
    typer.echo("令牌已吊销。", err=True)
