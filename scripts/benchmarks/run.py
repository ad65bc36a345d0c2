"""Time each feature through the command, HTTP and the panel, on small and large made-up inputs."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil
from inputs import Row, keyword_report, landing_page, made_up_ads, made_up_documents, part_number, search_terms_report
from panel import keyword_to_paint

from keykin.core.backend import Backend
from keykin.core.records import METHODS
from keykin.core.settings import Settings
from keykin.ops.demo.loading import simulate
from keykin.sessions.learning import logged_choices
from keykin.sessions.store.experiments import experiments
from keykin.sessions.store.log import rounds
from keykin.suggest.blend.taste import learn
from keykin.suggest.build import build_options
from support.logs import let_pass
from support.product import COMMAND, Keykin, Server, Session, free_port, http_client, wait_until
from support.search_service import html_reply, web_site

REQUESTS = 300
TOWNS = ["leeds", "denver", "austin", "bristol", "toronto", "dublin", "perth"]


class Size(NamedTuple):
    ads: int
    rows: int
    documents: int
    sessions: int
    # The ad groups of one account, and the sections of its landing page.
    account: int
    sections: int


SIZES = {
    "small": Size(2000, 10_000, 1000, 1000, account=200, sections=10),
    "large": Size(84_000, 1_000_000, 100_000, 92_000, account=10_000, sections=500),
}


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


def time_account(keykin: Keykin, size: Size) -> None:
    ads = [ad | {"advertiser": "default"} for ad in made_up_ads(size.account)]
    keywords, terms = keykin.folder / "keywords.csv", keykin.folder / "terms.csv"
    keywords.write_text("".join(keyword_report(ads, size.rows)))
    terms.write_text("".join(search_terms_report(ads, size.rows)))
    time_command(keykin, "command: import a keyword report, kind not named", "import", keywords)
    time_command(keykin, f"command: import {size.rows:,} search terms", "import", terms)
    time_command(keykin, "command: build with those search terms", "build")
    time_command(keykin, f"command: audit {size.account:,} ad groups", "audit", "--json")
    time_command(keykin, "command: audit --output", "audit", "--output", keykin.folder / "changes.csv")
    time_command(keykin, f"command: suggest --every-ad, {size.account:,} ad groups", "suggest", "--every-ad", "google")
    for kind in "queries", "performance":
        time_command(keykin, f"command: export {kind}", "export", kind)
    time_command(keykin, "command: erase the account", "erase", "default", "--yes")


def time_empty_home(keykin: Keykin, size: Size) -> None:
    """With nothing imported, ideas come from the ad's own words and from its landing page, here on loopback."""
    keykin.env["KEYKIN_FETCH_ALLOW"] = "127.0.0.1"
    time_command(keykin, "command: suggest on an empty home", "suggest", "emergency plumber")
    pages = {f"/{number}": html_reply(landing_page(size.sections, number)) for number in range(6)}
    with web_site(pages) as site:
        first, *urls = (site.url + path for path in pages)
        time_command(keykin, f"command: suggest --url, {size.sections} sections", "suggest", "--url", first)
        with keykin.serving() as server, http_client(base_url=server.url) as http:
            session = Session(http, keykin.token("newcomer"))

            def ideas_from(url: str) -> None:
                session.round(url=url)
                wait_until(lambda: not http.get(f"{session.path}/outside", headers=session.headers).json()["pending"])
                if "page" not in [idea.get("source") for idea in session.round(url=url)["suggestions"]]:
                    raise click.ClickException("The landing page gave no ideas.")

            seeds = [f"{trade} {town}" for trade in ("plumber", "dentist", "roof repair") for town in TOWNS]
            time_requests("HTTP: blend round on an empty home", session.round, seeds)
            # Keykin spaces its requests to one site, which is not what is timed here.
            time_requests("HTTP: from a page's URL to its ideas", ideas_from, paced(urls))
            time_requests(
                "HTTP: blend round with the page's ideas", lambda seed: session.round(seed, url=urls[0]), seeds
            )


def paced(inputs: Iterable[str]) -> Iterator[str]:
    for given in inputs:
        time.sleep(1)
        yield given


def time_rewriting(keykin: Keykin, size: Size) -> None:
    documents = keykin.file("documents.jsonl", made_up_documents(size.documents))
    time_command(keykin, f"command: import {size.documents:,} documents", "import", "documents", documents, "--public")
    time_command(keykin, "command: export documents", "export", "documents")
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
        let_pass(backend.store, days=2)
    events = keykin.run("export", "events").count("\n")
    time_command(keykin, f"command: report, {events:,} events", "report", "--json")
    time_command(keykin, "command: export events", "export", "events")
    time_learning(keykin)
    backup, today = keykin.folder / "backup.zip", datetime.now(UTC).date()
    time_command(keykin, "command: backup", "backup", backup)
    time_command(keykin, "command: restore", "restore", backup, "--yes")
    time_command(keykin, "command: archive the log", "archive", keykin.folder / "old.zip", "--before", today, "--yes")
    if keykin.run("export", "events"):
        raise click.ClickException("The archive left sessions in the log.")


def time_learning(keykin: Keykin) -> None:
    """The build's own step. Made-up traffic is never learned from, so this log is first made to look like real use."""
    with closing(Backend(Settings(home=keykin.home))) as backend:
        with backend.store.traffic.write() as connection:
            connection.execute(experiments.update().values(simulated=False))
            connection.execute(rounds.update().values(model="earlier", sources="\n".join(["similar"] * 30)))
        options, started = build_options(backend), time.perf_counter()
        learned = learn(logged_choices(backend.store, options), options.min_advertisers)
    show(f"build: learning from {learned.sessions:,} sampled sessions", f"{time.perf_counter() - started:.2f} s")


def time_starting(keykin: Keykin) -> None:
    time_command(keykin, "command: --help", "--help")
    # The demo keeps a home for each port, and a first run has neither that nor compiled code.
    keykin.env |= {"NUMBA_CACHE_DIR": str(keykin.folder / "compiled"), "XDG_STATE_HOME": str(keykin.folder / "state")}
    port = free_port()
    for state in "first run", "later runs":
        started = time.perf_counter()
        with keykin.serving(port, command="demo"):
            show(f"command: demo until it serves, {state}", f"{time.perf_counter() - started:.1f} s")


@click.command()
@click.argument("sizes", nargs=-1, type=click.Choice(list(SIZES)))
@click.option("--ads", type=click.File(), help="Time only importing, building and rounds, on this JSON Lines file.")
def main(sizes: tuple[str, ...], ads: Iterable[str] | None) -> None:
    """Time each feature on made-up inputs of these SIZES (default: both). Needs GNU time."""
    with tempfile.TemporaryDirectory() as folder:

        def fresh() -> Keykin:
            return Keykin(Path(tempfile.mkdtemp(dir=folder)), KEYKIN_RATE_LIMIT="0", KEYKIN_BUILD_MINUTES="0")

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
            for timing in time_account, time_empty_home, time_rewriting, time_reporting:
                timing(fresh(), SIZES[name])


if __name__ == "__main__":
    main()
