"""How exactly and how fast documents are read, and how the store scales.

    python benchmarks/documents.py [--shared ../shared]

Word and PDF copies of the laws are made by LibreOffice (`soffice`), which must be on the PATH.
"""

import argparse
import csv
import html
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import pypdfium2
from rapidfuzz.distance import LCSseq

from knowledge_base import limits
from knowledge_base.entries import squeezed
from knowledge_base.point import Point
from knowledge_base.sources import read_points
from knowledge_base.store import Store
from railqa.knowledge import Knowledge

T = TypeVar("T")

# A flat OpenDocument file, with a running header and a page number in the footer.
TEMPLATE = """<?xml version="1.0" encoding="UTF-8"?>
<office:document office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text"
 xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0">
<office:styles><style:style style:name="Body" style:family="paragraph">
<style:paragraph-properties {layout}/></style:style></office:styles>
<office:automatic-styles><style:page-layout style:name="A4">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm"/>
<style:header-style><style:header-footer-properties fo:margin-bottom="0.5cm"/></style:header-style>
<style:footer-style><style:header-footer-properties fo:margin-top="0.5cm"/></style:footer-style>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="A4">
<style:header><text:p>铁路法规汇编</text:p></style:header>
<style:footer><text:p>第 <text:page-number/> 页</text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{paragraphs}</office:text></office:body></office:document>"""
LAYOUTS = {
    "indented": 'fo:text-indent="0.8cm" fo:text-align="justify"',
    "spaced": 'fo:margin-bottom="0.3cm"',
    "bare": "",
}


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def read(paths: list[Path]) -> list[Point]:
    return [entry.point for path in paths for entry in read_points(path).entries]


def save_with_libreoffice(laws: list[Path], layout: str, suffix: str, folder: Path) -> list[Path]:
    folder.mkdir()
    for law in laws:
        lines = [
            line.lstrip("# ") for line in law.read_text("utf-8").splitlines() if line and "<!--" not in line
        ]
        paragraphs = "".join(f'<text:p text:style-name="Body">{html.escape(line)}</text:p>' for line in lines)
        (folder / f"{law.stem}.fodt").write_text(
            TEMPLATE.format(layout=layout, paragraphs=paragraphs), "utf-8"
        )
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    command: list[str | Path] = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        suffix,
        "--outdir",
        folder,
        *folder.glob("*.fodt"),
    ]
    subprocess.run(command, check=True, capture_output=True)
    return sorted(folder.glob(f"*.{suffix}"))


def score_laws(name: str, paths: list[Path], expected: dict[tuple[str, str], dict[str, str]]) -> None:
    points, seconds = timed(lambda: read(paths))
    pairs = [
        (point, expected[key]) for point in points if (key := (point.document, point.clause)) in expected
    ]
    exact = sum(point.text == row["text"] for point, row in pairs)
    worded = sum(squeezed(point.text) == squeezed(row["text"]) for point, row in pairs)
    sections = sum(squeezed(point.section) == squeezed(row["section"]) for point, row in pairs)
    print(f"| {name} | {len(points)} | {len(pairs)} | {sections} | {worded} | {exact} | {seconds:.2f} |")


def laws(shared: Path, scratch: Path) -> None:
    with (shared / "data/railway/knowledge.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if not row["id"].startswith("kp-")]
    expected = {(row["document"], row["clause"]): row for row in rows}
    sources = sorted((shared / "data/documents").glob("*.md"))
    print(f"{len(expected)} articles")
    print("| Format | Points | Clause | Chapter | Text but for spaces | Exact text | CPU s |")
    score_laws("Markdown", sources, expected)
    score_laws(
        "Word", save_with_libreoffice(sources, LAYOUTS["indented"], "docx", scratch / "word"), expected
    )
    for name, layout in LAYOUTS.items():
        score_laws(f"PDF, {name}", save_with_libreoffice(sources, layout, "pdf", scratch / name), expected)


def emergency_plan(shared: Path) -> None:
    """The reference is PDFium's text of the file, which shares no code with the reader."""
    path = shared / "data/documents/Emergency_Plan.pdf"
    points, seconds = timed(lambda: read([path]))
    reference = squeezed(
        "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    )
    kept, shown = [points[0].document], []
    for point in points:
        headings = point.section.split(" / ")
        kept += [
            *(heading for heading in headings if heading not in shown),
            point.clause,
            point.title,
            point.text,
        ]
        shown = [*headings, f"{point.clause} {point.title or point.text[:40].rstrip('。')}"]
    words = re.compile(r"[一-鿿]")
    whole, body = (
        "".join(words.findall("".join(parts))) for parts in (kept, [point.text for point in points])
    )
    reference = "".join(words.findall(reference))
    shares = [LCSseq.similarity(reference, text) / len(reference) for text in (whole, body)]
    print(f"\n{path.name}: {len(points)} points in {seconds:.1f} CPU s; of its Chinese characters, in order,")
    print(f"{shares[0]:.2%} are in the points with their headings, and {shares[1]:.2%} in their text alone")


def scale(shared: Path, scratch: Path) -> None:
    table = shared / "data/statutes/knowledge.csv"
    with Store.open(scratch / "home") as store:
        knowledge = Knowledge(store)
        print(f"\nimport: {timed(lambda: knowledge.import_files([table]))[1]:.2f} CPU s")
        point = store.points()[0]
        steps: dict[str, Callable[[], object]] = {
            "import again": lambda: knowledge.import_files([table]),
            f"load {len(store.points())} points": store.points,
            "add one": lambda: knowledge.add(Point("", "标准轨距为1435 mm。")),
            "edit one": lambda: knowledge.edit(replace(point, text="已修改。"), knowledge.version(point)),
            "undo": knowledge.undo,
            "check": knowledge.check,
            "1,000 revisions": lambda: [store.revision() for _ in range(1000)],
        }
        for name, step in steps.items():
            print(f"{name}: {timed(step)[1]:.3f} CPU s")


def growth(shared: Path, scratch: Path) -> None:
    """Each reader at a usual size and at ten times that, and a table at the limit of rows."""
    with (shared / "data/statutes/knowledge.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    print("\n| Format | CPU s for 500 articles | for 5,000 |")
    sources = [scratch / f"{count}.md" for count in (500, 5000)]
    for path in sources:
        articles = enumerate(rows[: int(path.stem)], 1)
        path.write_text("\n\n".join(f"第{number}条 {row[-1]}" for number, row in articles), "utf-8")
    copies = {
        suffix: save_with_libreoffice(sources, LAYOUTS["spaced"], suffix, scratch / f"long-{suffix}")
        for suffix in ("docx", "pdf")
    }
    for suffix, paths in ({"md": sources} | copies).items():
        print(f"| {suffix} |", *(f"{timed(partial(read, [path]))[1]:.2f} |" for path in paths))
    with (scratch / "most.csv").open("w", encoding="utf-8", newline="") as file:
        repeated = zip(range(limits.ROWS), cycle(rows), strict=False)
        csv.writer(file).writerows([header, *([number, *row[1:]] for number, row in repeated)])
    with Store.open(scratch / "most") as store:
        report, seconds = timed(lambda: Knowledge(store).import_files([scratch / "most.csv"]))
    print(f"import of {len(report.outcomes)} rows: {seconds:.1f} CPU s")


def kills(shared: Path, scratch: Path, times: int = 50) -> None:
    """Kill a process at random moments while it imports 20,416 points into a home of 490."""
    base = scratch / "base"
    with Store.open(base) as store:
        Knowledge(store).import_files([shared / "data/railway/knowledge.csv"])
        old = store.points()
    code = "import sys, pathlib; from railqa.knowledge import Knowledge, Store; print(flush=True);"
    code += "Knowledge(Store.open(pathlib.Path(sys.argv[1]))).import_files(sys.argv[2:])"

    def run(home: Path, delay: float | None) -> tuple[list[Point], float]:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(base, home)
        command = [sys.executable, "-c", code, str(home), str(shared / "data/statutes/knowledge.csv")]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout and process.stdout.readline()
            start = time.monotonic()
            with suppress(subprocess.TimeoutExpired):
                process.wait(delay)
            process.kill()
        seconds = time.monotonic() - start
        with Store.open(home) as store:
            return store.points(), seconds

    new, seconds = run(scratch / "killed", None)
    moments = random.Random(0)
    states = (run(scratch / "killed", moments.uniform(0.3, 1.1) * seconds)[0] for _ in range(times))
    found = Counter("old" if state == old else "new" if state == new else "BROKEN" for state in states)
    print(f"\n{times} kills left the home in these states: {dict(found)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    shared = parser.parse_args().shared
    with TemporaryDirectory() as scratch:
        laws(shared, Path(scratch))
        emergency_plan(shared)
        scale(shared, Path(scratch))
        growth(shared, Path(scratch))
        kills(shared, Path(scratch))


if __name__ == "__main__":
    main()
