import os
import subprocess
import sys
import time
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import rnnviz
from rnnviz.topics.memory.recall import Recall
from rnnviz.topics.tagging.task import grammar
from rnnviz.topics.tasks import Training
from rnnviz.training import pool
from rnnviz.training.pool import Pool, TrainingJob
from rnnviz.training.run import Run
from rnnviz.training.trials import train_trials
from scripts.harness import is_tracker
from tests.helpers import refusal


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def job(workers, steps):
    results = []
    recipe = Training(steps=steps, delay=1 if steps < 9 else 60).recipe
    made = TrainingJob(
        partial(train_trials, Recall(), Recall().trials(recipe), recipe), results.append
    )
    workers.submit(made)
    return made, results


def workers_of(server):
    return {child for child in server.children() if not is_tracker(child)}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr(pool, "ABANDONED", 600)
    others = set(psutil.Process().children())
    made = Pool(1)
    made.processes = lambda: list(workers_of(psutil.Process()) - others)
    yield made
    made.close()


def test_jobs_queue_in_a_low_priority_process_and_survive_its_death(workers, monkeypatch):
    (long, results), (short, answers), (last, _) = (
        job(workers, 50),
        job(workers, 1),
        job(workers, 1),
    )
    until(lambda: results)
    (process,) = workers.processes()
    assert process.nice() > psutil.Process().nice()
    assert [workers.ahead_of(found) for found in (long, short, last)] == [0, 1, 2]
    monkeypatch.setattr(pool, "MAX_QUEUE", 2)
    with refusal("queue"):
        job(workers, 1)
    process.kill()
    until(lambda: not last.active)
    assert (long.state, short.state, len(answers)) == ("lost", "done", 12)


def test_a_job_ends_when_stopped_or_when_nobody_looks(workers):
    (stopped, first), (abandoned, second), (after, _) = (
        job(workers, 50),
        job(workers, 50),
        job(workers, 1),
    )
    until(lambda: first)
    stopped.end()
    until(lambda: second)
    abandoned.seen -= 1000
    until(lambda: not after.active)
    assert (stopped.state, abandoned.state, after.state) == ("stopped", "abandoned", "done")
    assert len(first) < 48 and len(second) < 48


def test_a_job_lives_while_its_visitor_is_connected_and_for_a_minute_after(monkeypatch):
    browser = SimpleNamespace(connected=True, now=0)
    monkeypatch.setattr(pool, "time", SimpleNamespace(monotonic=lambda: browser.now))
    silent = TrainingJob(list, print, lambda: browser.connected, seen=0)
    browser.now = 3600
    assert silent.wanted()
    browser.connected = False
    browser.now += 59
    assert silent.wanted()
    browser.now += 2
    assert not silent.wanted()
    assert silent.state == "abandoned"


def test_a_queued_jobs_minute_counts_from_when_its_visitor_left(workers):
    long, results = job(workers, 50)
    waiting = TrainingJob(partial(iter, [1]), results.append, lambda: True)
    workers.submit(waiting)
    waiting.seen = long_ago = time.monotonic() - 1000
    until(lambda: waiting.seen > long_ago)
    assert (long.state, waiting.state) == ("running", "queued")


def test_a_failing_job_or_an_idle_workers_death_costs_no_other_job(workers):
    assert workers.processes() == []
    results = []
    failing = TrainingJob(partial(map, int, ["1", "one"]), results.append)
    workers.submit(failing)
    until(lambda: not failing.active)
    assert (failing.state, results) == ("lost", [1])

    (process,) = workers.processes()
    process.kill()
    until(lambda: has_ended(process))
    following = TrainingJob(partial(iter, [0, 2]), results.append)
    workers.submit(following)
    until(lambda: not following.active)
    assert (following.state, results) == ("done", [1, 0, 2])


def test_a_job_finds_a_worker_after_all_the_idle_ones_have_died(workers):
    workers.size = 2
    endless = [TrainingJob(count, lambda result: None) for _ in range(2)]
    for each in endless:
        workers.submit(each)
    until(lambda: all(each.state == "running" for each in endless))
    for process in workers.processes():
        process.kill()
    until(lambda: all(each.state == "lost" for each in endless))

    following, _ = job(workers, 1)
    until(lambda: not following.active)
    assert following.state == "done"


def test_a_worker_that_dies_halfway_through_a_result_loses_its_job(workers):
    def die_while_sending():
        def send_half(connection, message, *_):
            os.write(connection.fileno(), message[: len(message) // 2])
            os._exit(1)

        Connection._send = send_half
        yield "a result"

    cut_off = TrainingJob(die_while_sending, print)
    workers.submit(cut_off)
    until(lambda: not cut_off.active)
    assert cut_off.state == "lost"


def test_a_worker_that_cannot_start_loses_its_job(workers, monkeypatch):
    monkeypatch.setattr(pool.worker, "start", sys.exit)
    waiting, _ = job(workers, 1)
    until(lambda: not waiting.active)
    assert waiting.state == "lost"


SERVER = """
import os
from functools import partial
from rnnviz.training.pool import POOL, TrainingJob

print("script ran", flush=True)
job = TrainingJob(partial(iter, [1]), lambda result: None)
POOL.submit(job)
while job.active:
    job.watch(0.1)
print(job.state, os.environ.get("PYTHONSAFEPATH"), flush=True)
input()
"""


def test_a_worker_runs_no_stray_code_and_ends_with_a_killed_server(tmp_path):
    script = tmp_path / "app.py"
    script.write_text(SERVER)
    folder = tmp_path / "homework"
    folder.mkdir()
    (folder / "random.py").write_text("print('stray file ran', flush=True)")
    environment = os.environ | {"PYTHONPATH": str(Path(rnnviz.__file__).parents[1])}
    environment.pop("PYTHONSAFEPATH", None)
    with subprocess.Popen(
        [sys.executable, script],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        printed = [server.stdout.readline(), server.stdout.readline()]
        children = psutil.Process(server.pid).children()
        server.kill()
    assert printed == ["script ran\n", "done None\n"]
    assert children
    until(lambda: all(has_ended(child) for child in children))


def test_the_budget_is_enforced_on_the_server():
    with refusal("budget"):
        Run(Training(task="zh", cell="lstm", layers=3, hidden=64, steps=1000), grammar("zh")).start(
            lambda: True
        )
