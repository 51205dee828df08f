"""A server on PostgreSQL with the 20,416 statutes: how soon it follows a change, and how much it answers.

python -m benchmarks.cluster [--model-from HOME] [--seconds N] [--shared DIR]

It starts its own PostgreSQL, as the tests do. The changes are made by this process, in another home.
"""

import argparse
import asyncio
import os
import statistics
import time
import timeit
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import aiohttp
import httpx

from benchmarks.load import Bench, different_questions
from benchmarks.measuring import run_command
from benchmarks.served import Server, serving
from knowledge_base.store import Store
from qa.encoder import Encoder
from qa.entries import make_entries
from qa.index import Index
from qa.shared_index import SharedIndexFile
from railqa import Point, RailQA
from railqa.accounts import Role
from tests.programs import PostgresServer, eventually


class Conversing(Bench):
    """As in the chat, each question reads and writes its conversation."""

    def request(self) -> dict[str, str]:
        return super().request() | {"conversation": uuid4().hex}


def seconds_until(condition: Callable[[], bool]) -> float:
    start = time.perf_counter()
    eventually(condition, 1800)
    return time.perf_counter() - start


def print_revision_time(name: str, store: Store) -> None:
    best = min(timeit.repeat(store.revision, number=1000, repeat=20))
    print(f"reading the revision, {name}: {1000 * best:.1f} µs")


def print_delays(admin: RailQA, server: Server, trained: Store) -> None:
    def matches(question: str) -> list[dict[str, object]]:
        return http.post("/api/ask", json={"question": question}).json()["matches"]

    def added(number: int) -> float:
        point = admin.knowledge.add(Point(f"new-{number}", f"{number}号护轨螺栓每季度涂油一次。"))
        return seconds_until(lambda: matches(point.text)[0]["id"] == point.id)

    with httpx.Client(base_url=server.url, timeout=1800, trust_env=False) as http:
        model = trained.models.active()
        assert model, "that home has no trained model"
        data, question = trained.models.data(model.id), "护轨螺栓多久涂油"
        encoder, before = Encoder.from_bytes(data), matches(question)
        # What a training does at its end.
        index = Index.empty(encoder.lexicon, encoder).holding(make_entries(admin.store.points()))
        (file := SharedIndexFile(admin.store, encoder)).save(index)
        admin.store.models.add(data, model.info)
        print(f"a new model answers after {seconds_until(lambda: matches(question) != before):.2f} s")
        print(f"  the model has {len(data) >> 20} MB, and its index {file.path.stat().st_size >> 20} MB")
        delays = [added(number) for number in range(10)]
        print(f"a new point answers after {statistics.median(delays):.2f} s, at most {max(delays):.2f} s")


async def print_rate(admin: RailQA, server: Server, options: argparse.Namespace) -> None:
    admin.accounts.add("load", "for this run only", Role.STAFF)
    headers = {"Authorization": f"Bearer {admin.accounts.add_token('load')}", "X-Forwarded-For": "192.0.2.1"}
    questions = different_questions(options.shared / "data" / "railway")
    async with aiohttp.ClientSession(server.url, headers=headers) as http:
        await Conversing(http, server, admin.store.home, questions, options).rate()


def print_sizes(admin: RailQA) -> None:
    queries = {
        "the database": "SELECT pg_size_pretty(pg_database_size(current_database()))",
        "bytes a logged question": "SELECT pg_total_relation_size('asked') / count(*) FROM asked",
    }
    with admin.store.database.reading() as connection:
        for name, query in queries.items():
            print(f"{name}: {connection.exec_driver_sql(query).scalar_one()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model-from", type=Path, help="a trained home; else one is trained first")
    parser.add_argument("--seconds", type=float, default=60, help="how long the 50 clients ask")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    options = parser.parse_args()
    data = options.shared / "data"
    os.environ["RAILQA_DATABASE_URL"] = ""
    with TemporaryDirectory() as folder, closing(PostgresServer(durable=True)) as postgres:
        postgres.start()
        if not options.model_from:
            run_command(Path(folder, "trained"), "import", data / "railway" / "knowledge.csv")
        os.environ["RAILQA_DATABASE_URL"] = postgres.url()
        run_command(Path(folder, "admin"), "import", data / "statutes" / "knowledge.csv", "--no-train")
        with (
            Store.open(options.model_from or Path(folder, "trained")) as trained,
            RailQA.open(Path(folder, "admin")) as admin,
            serving(Path(folder, "server")) as server,
        ):
            print(f"a new server answers after {server.ready_seconds:.1f} s")
            server.settle()
            print_revision_time("SQLite", trained)
            print_revision_time("PostgreSQL", admin.store)
            print_delays(admin, server, trained)
            asyncio.run(print_rate(admin, server, options))
            print_sizes(admin)


if __name__ == "__main__":
    main()
