import socket
import subprocess
import sys

import numpy as np
import pytest
from distributed import LocalCluster

from keykin.core.errors import KeykinError
from keykin.suggest.graph import build, cluster
from keykin.suggest.graph.build import build_graph
from keykin.suggest.graph.options import GraphOptions
from support.graphs import random_ads, same_graph

ADS = random_ads(seed=4, ads=1200, topics=20)
SHARED = np.asarray(ADS.sum(axis=0) >= 2)


def built(scheduler, progress=lambda _: None):
    return build_graph(ADS, SHARED, GraphOptions(scheduler=scheduler), progress)


@pytest.fixture
def scheduler():
    with LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", scheduler_port=0, dashboard_address=None) as local:
        yield local


@pytest.fixture
def start_worker(scheduler, tmp_path):
    workers = []

    def start():
        options = ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1", f"--local-directory={tmp_path}"]
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address, *options]
        workers.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        scheduler.wait_for_workers(len(workers), timeout=60)
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()


def test_workers_give_the_same_graph_even_if_one_is_killed(scheduler, start_worker, monkeypatch):
    expected = built(None)
    first, _ = start_worker(), start_worker()
    assert same_graph(built(scheduler.scheduler_address), expected)

    def kill_at_first_result(_):
        first.kill()

    monkeypatch.setattr(build, "BLOCK", 8)
    assert same_graph(built(scheduler.scheduler_address, kill_at_first_result), expected)
    assert len(scheduler.scheduler.workers) == 1


def test_a_scheduler_without_workers_is_an_error(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_WAIT", 0.2)
    with pytest.raises(KeykinError, match="no workers"):
        built(scheduler.scheduler_address)


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(cluster, "SCHEDULER_WAIT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(KeykinError, match="No Dask scheduler answers"):
            built(f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_missing_dask_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(KeykinError, match=r"keykin\[cluster\]"):
        built("unused")


@pytest.mark.parametrize("address", ["http://127.0.0.1:1", "127.0.0.1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_an_error(address):
    with pytest.raises(KeykinError, match="not a scheduler's address"):
        built(address)
