"""Time each feature through the command, HTTP and the panel, on small and large made-up inputs."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil
from inputs import Row, keyword_report, made_up_ads, made_up_documents, part_number
from panel import keyword_to_paint

from keykin.core.backend import Backend
from keykin.core.records import METHODS
from keykin.core.settings import Settings
from keykin.ops.demo.loading import simulate
from support.product import COMMAND, Keykin, Server, Session, http_client

REQUESTS = 300


class Size(NamedTuple):
    ads: int
    rows: int
    documents: int
    sessions: int


SIZES = {"small": Size(2000, 10_000, 1000, 1000), "large": Size(84_000, 1_000_000, 100_000, 92_000)}


def show(job: str, figure: str) -> None:
    click.echo(f"{job:<58}{figure}")


def time_command(keykin: Keykin, job: str, *arguments: object) -> None:
    """Wall time and peak memory of the whole process."""
    # Through a small parent, or the peak would include this process's memory from before the exec.
    peak = keykin.folder / "peak"
    command = ["time", "--format=%M", f"--output={peak}", COMMAND, *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(command, env=keykin.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        raise click.ClickException(f"{job} failed: {done.stderr}")
    show(job, f"{seconds:.2f} s, {int(peak.read_text()) // 1024} MB")


def time_requests(job: str, send: Callable[[Any], object], inputs: Iterable[Any]) -> None:
    """One after another over one connection, so each time includes the client's own share."""
    times = []
    for given in inputs:
        started = time.perf_counter()
        send(given)
        times.append(1000 * (time.perf_counter() - started))
    show(job, f"median {statistics.median(times):.2f} ms, slowest {max(times):.1f} ms")


def time_suggesting(keykin: Keykin, ads: list[Row], with_panel: bool) -> None:
    seeds = [ad["keywords"][-5:] for ad in ads if 5 <= len(ad["keywords"]) <= 75][:REQUESTS]
    largest = list(islice(dict.fromkeys(chain.from_iterable(ad["keywords"] for ad in ads)), 20_000))
    time_command(keykin, f"command: import {len(ads):,} ads", "import", "ads", keykin.file("ads.jsonl", ads))
    time_command(keykin, "command: build --only synonyms", "build", "--only", "synonyms")
    time_command(keykin, "command: build", "build")
    time_command(keykin, "command: suggest", "suggest", *seeds[0])
    time_command(keykin, "command: export ads", "export", "ads")
    token = keykin.token("newcomer", "support")
    with keykin.serving(workers=2) as server, http_client(base_url=server.url) as http:
        for method in METHODS:
            session = Session(http, token, method=method)
            for job, lists in ("5 keywords", seeds), (f"{len(largest):,} keywords", [largest] * 3):
                time_requests(f"HTTP: {method} round, {job}", lambda words, it=session: it.round(*words), lists)
        time_requests("HTTP: log an event", lambda words: session.log("typed", words[0]), seeds)
        time_requests("HTTP: publish", lambda words: session.publish(*words), seeds)
        show_memory(server)
        if with_panel:
            painted = keyword_to_paint(server.url, keykin.token("newcomer"), [*chain.from_iterable(seeds[:8])])
            show("panel: keyword to paint", f"median {painted['median_ms']:.0f} ms, slowest {painted['max_ms']:.0f} ms")


def show_memory(server: Server) -> None:
    """The proportional set size counts a page that two workers share only once."""
    processes = psutil.Process(server.process.pid).children(recursive=True)
    show("serve: memory of two workers and Redis", f"{sum(p.memory_full_info().pss for p in processes) >> 20} MB")


def time_tables(keykin: Keykin, ads: list[Row], size: Size) -> None:
    report = keykin.folder / "keywords.csv"
    with report.open("w") as output:
        output.writelines(keyword_report(ads, size.rows))
    for kind in "ads", "performance":
        time_command(keykin, f"command: import {kind}, {size.rows:,} CSV rows", "import", kind, report)


def time_rewriting(keykin: Keykin, size: Size) -> None:
    documents = keykin.file("documents.jsonl", made_up_documents(size.documents))
    time_command(keykin, f"command: import {size.documents:,} documents", "import", "documents", documents, "--public")
    time_command(keykin, "command: rewrite", "rewrite", part_number(0))
    headers = {"Authorization": f"Bearer {keykin.token('newcomer')}"}
    with keykin.serving() as server, http_client(base_url=server.url, headers=headers) as http:

        def rewrite(number: int) -> None:
            http.post("/v1/rewrites", json={"keyword": part_number(number)}).raise_for_status()

        rewrite(0)
        for state in "uncached", "cached":
            time_requests(f"HTTP: rewrite, {state}", rewrite, range(1, 101))


def time_reporting(keykin: Keykin, size: Size) -> None:
    with closing(Backend(Settings(home=keykin.home))) as backend:
        simulate(backend, size.sessions)
    events = keykin.run("export", "events").count("\n")
    time_command(keykin, f"command: report, {events:,} events", "report", "--json")
    time_command(keykin, "command: export events", "export", "events")


def time_starting(keykin: Keykin) -> None:
    time_command(keykin, "command: --help", "--help")
    keykin.env["NUMBA_CACHE_DIR"] = str(keykin.folder / "compiled")
    for state in "first run", "later runs":
        started = time.perf_counter()
        with keykin.serving(command="demo"):
            show(f"command: demo until it serves, {state}", f"{time.perf_counter() - started:.1f} s")


@click.command()
@click.argument("sizes", nargs=-1, type=click.Choice(list(SIZES)))
@click.option("--ads", type=click.File(), help="Time only importing, building and rounds, on this JSON Lines file.")
def main(sizes: tuple[str, ...], ads: Iterable[str] | None) -> None:
    """Time each feature on made-up inputs of these SIZES (default: both). Needs GNU time."""
    with tempfile.TemporaryDirectory() as folder:

        def fresh() -> Keykin:
            return Keykin(Path(tempfile.mkdtemp(dir=folder)), KEYKIN_RATE_LIMIT="0")

        click.echo(f"{os.cpu_count()} cores")
        # Compiling happens once after an install, and only the demo's first run counts it.
        fresh().load(made_up_ads(2000, seed=1))
        if ads:
            time_suggesting(fresh(), [json.loads(line) for line in ads], with_panel=False)
            return
        time_starting(fresh())
        for name in sizes or SIZES:
            click.echo(f"\n{name}")
            made_up = made_up_ads(SIZES[name].ads)
            time_suggesting(fresh(), made_up, with_panel=True)
            time_tables(fresh(), made_up, SIZES[name])
            time_rewriting(fresh(), SIZES[name])
            time_reporting(fresh(), SIZES[name])


if __name__ == "__main__":
    main()
