"""Time and peak memory of `keykin report` over simulated traffic. The default size has a million events.

python scripts/benchmarks/report.py HOME [SESSIONS]

The traffic is written on the first run in that home, which takes about half a minute.
"""

import os
import subprocess
import sys
import time
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

from keykin.services.backend import Backend
from keykin.services.experiments import list_experiments
from keykin.services.simulation import simulate
from keykin.settings import Settings

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def fill(home: Path, sessions: int) -> None:
    with closing(Backend(Settings(home=home))) as backend:
        if not list_experiments(backend.store):
            simulate(backend, sessions)


def measure(home: Path, option: str) -> None:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("KEYKIN_")}
    command = [sys.executable, "-m", "keykin", "report", *option.split()]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment | {"KEYKIN_HOME": str(home)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit("The report failed.")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"report {option:6}  {seconds:.2f} s  {cpu:.2f} s of CPU  {usage.ru_maxrss * MAXRSS_UNIT / 1e6:.0f} MB")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    # Apart, because a child's peak memory starts at its parent's.
    with get_context("spawn").Pool(1) as pool:
        pool.apply(fill, [folder, int(sys.argv[2]) if len(sys.argv) > 2 else 92_000])
    for output in "", "--json", "--csv", "--html":
        measure(folder, output)
