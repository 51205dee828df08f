"""`POST /api/ask` under load, and while the server has other work.

python -m benchmarks.load [rate] [overload] [busy] [--seconds N] [--keep DIR] [--shared DIR]

Every request carries a token and a forwarding header, so it is checked as one from the LAN is.
"""

import argparse
import asyncio
import csv
import itertools
import subprocess
import time
from collections import Counter
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import psutil

from benchmarks.homes import add_home_options, open_homes
from benchmarks.measuring import command, percentile
from benchmarks.served import Server, serving
from railqa import RailQA
from railqa.accounts import Role

CLIENTS, TOO_MANY_CLIENTS = 50, 600
TYPED_A_SECOND = 10
PARTS = ("rate", "overload", "busy")


@dataclass
class Tally:
    """Milliseconds, by HTTP status. Status 0 is a broken connection."""

    times: dict[int, list[float]] = field(default_factory=dict)

    def line(self, percent: int, status: int = 200) -> str:
        times = self.times.get(status, [float("nan")])
        others = Counter({other: len(each) for other, each in self.times.items() if other != status})
        return (
            f"{len(times)} replies, median {percentile(times, 50):.1f} ms, {percent}th percentile "
            f"{percentile(times, percent):.1f} ms, slowest {max(times):.0f} ms, other statuses {dict(others)}"
        )


@dataclass
class Bench:
    http: aiohttp.ClientSession
    server: Server
    home: Path
    questions: Iterator[str]
    options: argparse.Namespace

    def request(self) -> dict[str, str]:
        return {"question": next(self.questions)}

    async def ask(self, tally: Tally) -> int:
        start, status = time.perf_counter(), 0
        with suppress(aiohttp.ClientError):
            async with self.http.post("/api/ask", json=self.request()) as response:
                await response.read()
                status = response.status
        tally.times.setdefault(status, []).append(1000 * (time.perf_counter() - start))
        return status

    async def crowd(self, clients: int, seconds: float) -> Tally:
        """Each client asks again as soon as it has its answer, or a second after a refusal."""
        tally, end = Tally(), time.perf_counter() + seconds

        async def client() -> None:
            while time.perf_counter() < end:
                if await self.ask(tally) != 200:
                    await asyncio.sleep(1)

        await asyncio.gather(*(client() for _ in range(clients)))
        return tally

    async def rate(self) -> None:
        process, seconds = psutil.Process(self.server.pid), self.options.seconds
        await self.crowd(CLIENTS, min(seconds, 10))
        cpu, start = self.server.cpu_seconds(), time.perf_counter()
        crowd, megabytes = asyncio.create_task(self.crowd(CLIENTS, seconds)), []
        while not crowd.done():
            megabytes.append(process.memory_info().rss // 2**20)
            await asyncio.wait([crowd], timeout=seconds / 10)
        answered = len(crowd.result().times.get(200, []))
        print(f"{CLIENTS} clients: {answered / (time.perf_counter() - start):.0f} answers a second")
        print(f"  {crowd.result().line(99)}")
        print(f"  server CPU for each: {1000 * (self.server.cpu_seconds() - cpu) / answered:.2f} ms")
        print(f"  server memory over the run, MB: {megabytes}")

    async def overload(self) -> None:
        tally = await self.crowd(TOO_MANY_CLIENTS, min(self.options.seconds, 15))
        print(f"{TOO_MANY_CLIENTS} clients\n  answered: {tally.line(99)}\n  refused: {tally.line(99, 503)}")

    async def busy(self) -> None:
        seconds = min(self.options.seconds, 40)
        idle = await self.typed("idle", asyncio.sleep(seconds / 2))
        await self.typed("speech recognition", self.hear(seconds), idle)
        await self.typed("training", self.train(seconds), idle)
        await self.typed("an import of the statutes", self.import_statutes(), idle)

    async def typed(self, name: str, work: Awaitable[None], idle: float = 0) -> float:
        """Questions arrive on a clock, so a stall counts once for everyone who meets it."""
        tally, working, asking = Tally(), asyncio.ensure_future(work), []
        while not working.done():
            asking.append(asyncio.create_task(self.ask(tally)))
            await asyncio.sleep(1 / TYPED_A_SECOND)
        await asyncio.gather(working, *asking)
        slow = percentile(tally.times[200], 95)
        print(f"typed questions, {name}: {tally.line(95)}", f"= {slow / idle:.1f} x idle" if idle else "")
        return slow

    async def hear(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        folder = self.options.shared / "data" / "speech" / "questions"
        for path in itertools.cycle(path for path in sorted(folder.iterdir()) if path.suffix != ".csv"):
            async with self.http.post("/api/hear", data=path.read_bytes()) as response:
                if not response.ok:
                    print("the next line is not a measurement:", await response.text())
            if not response.ok or time.perf_counter() > end:
                return

    async def train(self, seconds: float) -> None:
        """The start of a training, which runs in a process of its own however it is started."""
        with subprocess.Popen(command(self.home, "train"), stderr=subprocess.DEVNULL) as training:
            end = time.perf_counter() + seconds
            while training.poll() is None and time.perf_counter() < end:
                await asyncio.sleep(0.2)
            training.terminate()

    async def import_statutes(self) -> None:
        form = aiohttp.FormData({"train": "false"})
        statutes = self.options.shared / "data" / "statutes" / "knowledge.csv"
        form.add_field("files", statutes.read_bytes(), filename=statutes.name)
        async with self.http.post("/api/import", data=form, raise_for_status=True) as response:
            await response.read()


def different_questions(folder: Path) -> Iterator[str]:
    """A running number keeps any two from being the same."""
    questions = []
    for name in ("field-dev.csv", "staff-dev.csv"):
        with (folder / name).open(encoding="utf-8-sig") as file:
            questions += [row["question"] for row in csv.DictReader(file)]
    for lap in itertools.count():
        yield from (f"{question} {lap}" if lap else question for question in questions)


async def measure(server: Server, home: Path, token: str, options: argparse.Namespace) -> None:
    async with aiohttp.ClientSession(
        server.url,
        headers={"Authorization": f"Bearer {token}", "X-Forwarded-For": "192.0.2.1"},
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=3),
        timeout=aiohttp.ClientTimeout(total=1800),
    ) as http:
        bench = Bench(http, server, home, different_questions(options.shared / "data" / "railway"), options)
        for part in PARTS:
            if part in (options.parts or PARTS):
                await getattr(bench, part)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seconds", type=float, default=600, help="how long the 50 clients ask")
    add_home_options(parser)
    options = parser.parse_args()
    with open_homes(options) as homes, TemporaryDirectory() as folder:
        home = Path(folder)
        homes.import_anew("railway", home)
        with RailQA.open(home) as railqa:
            railqa.accounts.add("load", "for this run only", Role.MAINTAINER)
            token = railqa.accounts.add_token("load")
        with serving(home) as server:
            server.settle()
            asyncio.run(measure(server, home, token, options))


if __name__ == "__main__":
    main()
