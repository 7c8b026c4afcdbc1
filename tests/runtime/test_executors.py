"""The runner, on its own threads, on executors, and on a dask cluster bound to loopback."""

import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

import limitlaw as ll
from limitlaw.logic.semantics.arithmetic import Undefined
from limitlaw.runtime import clusters, memory
from limitlaw.runtime.runner import run
from limitlaw.runtime.stop import Stop

SWEEP = {
    "sentence": "count(x, y. E(x,y))",
    "model": "graph(p=c/n)",
    "n": [5, 8],
    "samples": 5000,
    "seed": 1,
    "given": "triangle_free",
    "parameters": {"c": [1, 2]},
}


class Listing:
    memory = 0

    def start(self, stop):
        return lambda batch: (len(batch), list(batch))


class Endless:
    """Its first index is done at once, and the others only end when they are stopped."""

    memory = 0

    def start(self, stop):
        def work(batch):
            while batch.start:
                stop.check()
                time.sleep(0.01)
            time.sleep(0.5)  # for the others to begin
            return 1, None

        return work


def test_an_executor_starts_no_more_workers_than_fit(monkeypatch):
    started = []

    class Large:
        memory = 1 << 30

        def start(self, stop):
            started.append(time.sleep(0.05))
            return Listing().start(stop)

    monkeypatch.setattr(memory, "available_memory", lambda: 2 << 30)
    with ThreadPoolExecutor(6) as pool:
        list(run(Large(), range(100), Stop(), executor=pool))
    assert len(started) <= 2


def abandon_a_run(executor):
    with Stop() as stop, closing(run(Endless(), range(100), stop, executor=executor)) as batches:
        next(batches)
        stop.interrupt()
        assert list(batches) == []


@pytest.mark.parametrize("indices", [range(0), range(5, 6), range(3, 5000)])
def test_batches_come_in_order_with_no_gap(indices):
    with ThreadPoolExecutor(3) as pool:
        for options in ({"jobs": 3}, {"executor": pool}):
            batches = run(Listing(), indices, Stop(), largest_batch=50, **options)
            assert [index for _, listed in batches for index in listed] == list(indices)


def test_a_thread_pool_gives_the_local_counts_and_is_left_free():
    with ThreadPoolExecutor(2) as pool:
        assert ll.estimate(**SWEEP, executor=pool) == ll.estimate(**SWEEP)
        abandon_a_run(pool)
        assert pool.submit(int).result(timeout=30) == 0


def test_what_is_no_executor_or_is_closed_is_refused():
    with ThreadPoolExecutor(1) as closed:
        pass
    for executor, message in [(4, "must be a dask Client"), (closed, "could not run a batch")]:
        with pytest.raises(ll.LimitlawError, match=message):
            ll.estimate("meets_all", "barcode", 3, executor=executor)


def test_a_worker_with_another_sampler_is_refused(monkeypatch):
    task = clusters._Task(Listing())
    monkeypatch.setattr(clusters, "_RELEASE", "another release")
    assert "A worker has another release" in str(task(range(1), 1.0))


@pytest.mark.slow
def test_a_process_pool_gives_the_local_counts_and_is_left_free():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert ll.estimate(**SWEEP, executor=pool) == ll.estimate(**SWEEP)
        abandon_a_run(pool)
        with pytest.raises(ll.LimitlawError, match="top level of a module"):
            ll.estimate(lambda _: True, "barcode", 3, executor=pool)
        assert pool.submit(int).result(timeout=30) == 0


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="1GiB", **local) as cluster,
        Client(cluster, set_as_default=False) as connection,
    ):
        yield connection


def all_workers_are_free(client):
    tasks = [client.submit(int, workers=[worker], pure=False) for worker in client.nthreads()]
    return [task.result(timeout=30) for task in tasks] == [0, 0]


@pytest.mark.slow
def test_a_cluster_gives_the_local_counts_and_errors(client, cli):
    assert ll.estimate(**SWEEP, executor=client) == ll.estimate(**SWEEP)
    command = ("estimate", "meets_all", "-m", "barcode", "-n", 9, "--seed", 1, "--json")
    assert cli(*command, "--scheduler", client.scheduler.address).json == cli(*command).json
    with pytest.raises(Undefined, match="division by zero"):
        ll.estimate("1 / count(x, y. E(x,y))", "graph", 2, executor=client)


@pytest.mark.slow
def test_a_size_past_the_workers_limit_is_refused_and_kills_none(client):
    before = set(client.nthreads())
    with pytest.raises(ll.LimitlawError, match=r"and 0\.\d+ GiB is free"):
        ll.estimate("mutual_pair", "edge-order", 17_000, 2, route="shuffle", executor=client)
    assert set(client.nthreads()) == before


@pytest.mark.slow
def test_ctrl_c_and_timeouts_free_a_cluster(client):
    abandon_a_run(client)
    assert all_workers_are_free(client)
    result = ll.estimate("six_have_a_common_neighbour", "graph", 3000, timeout=3, executor=client)
    assert (result.stopped, result.rows[0].samples) == ("timeout", 0)
    assert all_workers_are_free(client)


@pytest.mark.slow
def test_a_worker_killed_in_mid_run_changes_no_count(client, tmp_path):
    asked, path = ("meets_all", "barcode", 300, 4_000_000, 1), tmp_path / "run.json"
    victim = psutil.Process(next(iter(client.cluster.workers.values())).pid)
    done_at_kill, ended = [], threading.Event()

    def kill_once_under_way():
        while not ended.wait(0.05):
            if path.exists() and (done := ll.load(path).rows[0].samples):
                victim.kill()
                return done_at_kill.append(done)
        return None

    with ThreadPoolExecutor(1) as killer:
        killer.submit(kill_once_under_way)
        try:
            result = ll.estimate(*asked, executor=client, out=path)
        finally:
            ended.set()
    assert 0 < done_at_kill[0] < 4_000_000
    assert result.rows == ll.estimate(*asked).rows
