"""A queue of training jobs, served by a few low-priority processes that start when first needed.

Each process is a loky executor of its own, with a thread here that feeds it. So a job can be asked
for one result after another, and the death of one process costs only the job that it had.
Unlike the standard executor, loky does not run the app's script again in each process.
A worker imports only the task that it trains, and none of a page's code.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from multiprocessing import resource_tracker
from typing import Any, Literal

from loky import ProcessPoolExecutor
from loky.backend import resource_tracker as loky_tracker

from rnnviz.errors import RnnvizError
from rnnviz.training import worker
from rnnviz.ui.turns import give_way

MAX_QUEUE = 100
ABANDONED = 60.0  # seconds without its visitor, after which a job ends

# Milliseconds between a page's looks at its job.
_SHORTEST_PAUSE = 20
_PAUSE_PER_JOB = 500
_LONGEST_PAUSE = 3000

# No child of ours may import a stray `random.py` from the folder that the server was started in.
_SAFE_PATH = "PYTHONSAFEPATH"
_WORKER_ENVIRONMENT = {
    _SAFE_PATH: "1",
    # loky replaces a process that has grown by this many bytes, and a job would lose its place.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}

Ending = Literal["done", "stopped", "replaced", "abandoned", "lost"]


@dataclass(eq=False)
class TrainingJob:
    work: Callable[[], Iterator[Any]]  # runs in a worker, and never yields None
    receive: Callable[[Any], object]  # gets each result here
    is_connected: Callable[[], bool] = lambda: False  # its visitor
    state: Literal["queued", "running"] | Ending = "queued"
    seen: float = field(default_factory=time.monotonic)  # when its visitor was last there
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def active(self) -> bool:
        return not self.ended.is_set()

    def watch(self, seconds: float) -> None:
        """Keep the job alive, and give it a moment to end."""
        self.seen = time.monotonic()
        give_way()
        self.ended.wait(seconds)

    def end(self, state: Ending = "stopped") -> None:
        if self.active:
            self.state = state
            self.ended.set()

    def wanted(self) -> bool:
        """Whether the job should go on. One whose visitor has been gone too long is ended here."""
        if self.is_connected():
            self.seen = time.monotonic()
        elif time.monotonic() - self.seen > ABANDONED:
            self.end("abandoned")
        return self.active


class Pool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._queue: list[TrainingJob] = []
        self._running: set[TrainingJob] = set()
        self._workers: set[ProcessPoolExecutor] = set()
        self._changed = threading.Condition()  # guards the three above

    def warm(self) -> None:
        """Start a worker if there is none, or if every one has a job ahead of it."""
        with self._changed:
            needed = max(1, self._job_count())
            if len(self._workers) < min(needed, self.size):
                _start_trackers()
                executor = ProcessPoolExecutor(
                    max_workers=1,
                    initializer=worker.start,
                    initargs=(os.getpid(),),
                    env=_WORKER_ENVIRONMENT,
                )
                self._workers.add(executor)
                threading.Thread(target=self._serve, args=[executor], daemon=True).start()

    def submit(self, job: TrainingJob) -> None:
        with self._changed:
            self._check_queue()
            if len(self._queue) >= MAX_QUEUE:
                raise RnnvizError("queue")
            self._queue.append(job)
            self._changed.notify_all()  # any one of the workers may have died while it waited
            self.warm()

    def ahead_of(self, job: TrainingJob) -> int:
        """How many jobs must end before this one can start."""
        with self._changed:
            waiting = [other for other in self._queue if other.active]
            if job not in waiting:
                return 0
            idle_workers = len(self._workers) - len(self._running)
            return max(0, waiting.index(job) + 1 - idle_workers)

    def pause(self) -> int:
        """Milliseconds between a page's looks at its job: more, when more pages are looking."""
        other_jobs = max(0, self._job_count() - 1)
        return min(_SHORTEST_PAUSE + _PAUSE_PER_JOB * other_jobs, _LONGEST_PAUSE)

    def close(self) -> None:
        """End every job and worker now. Python would wait for them before it exits."""
        with self._changed:
            for job in [*self._queue, *self._running]:
                job.end()
            self._queue.clear()
            workers, self._workers = self._workers, set()
            self._changed.notify_all()
        for executor in workers:
            executor.shutdown(kill_workers=True)

    def _check_queue(self) -> None:
        """Note whose visitors are still there, and drop the jobs that are not wanted."""
        with self._changed:
            self._queue = [waiting for waiting in self._queue if waiting.wanted()]

    def _job_count(self) -> int:
        return len(self._running) + len(self._queue)

    def _serve(self, executor: ProcessPoolExecutor) -> None:
        """Feed one worker for as long as it lives."""
        started = _is_alive(executor)
        if started:
            _close_our_end(executor)
            while self._wait_for_job(executor) and _is_alive(executor):
                self._run_next(executor)
        with self._changed:
            self._workers.discard(executor)
            if not started and self._queue:
                # A worker that can't start must not be tried for ever.
                self._queue.pop(0).end("lost")
            if self._queue:
                self.warm()

    def _wait_for_job(self, executor: ProcessPoolExecutor) -> bool:
        """False if the pool was closed instead."""
        with self._changed:
            self._changed.wait_for(lambda: self._queue or executor not in self._workers)
            return executor in self._workers

    def _run_next(self, executor: ProcessPoolExecutor) -> None:
        with self._changed:
            if not self._queue:  # another worker was quicker
                return
            job = self._queue.pop(0)
            if not job.wanted():
                return
            job.state = "running"
            self._running.add(job)
        ending: Ending = "done"
        try:
            _stream(executor, job, self._check_queue)
        except Exception as error:
            if job.active:
                logging.getLogger("rnnviz").error("A training job was lost: %r", error)
            ending = "lost"
        with self._changed:
            self._running.remove(job)
        job.end(ending)


def _start_trackers() -> None:
    """loky's two bookkeeping processes can only inherit the server's own environment."""
    before = os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    try:
        loky_tracker.ensure_running()
        if os.name == "posix":
            resource_tracker.ensure_running()
    finally:
        if before is None:
            del os.environ[_SAFE_PATH]
        else:
            os.environ[_SAFE_PATH] = before


def _close_our_end(executor: ProcessPoolExecutor) -> None:
    """Leave the worker as the only writer to the pipe of results.

    If it dies halfway through a result, the pipe then ends. loky would wait for the rest for ever.
    No later worker needs our end, since `_WORKER_ENVIRONMENT` keeps loky from replacing this one.
    """
    executor._result_queue._writer.close()


def _is_alive(executor: ProcessPoolExecutor) -> bool:
    try:
        executor.submit(worker.ping).result()
    except (RuntimeError, OSError):  # it has died or been shut down, or could not be launched
        return False
    return True


def _stream(
    executor: ProcessPoolExecutor, job: TrainingJob, between_results: Callable[[], None]
) -> None:
    """Pass the job its results, until there are no more or it is not wanted."""
    executor.submit(worker.begin, job.work).result()
    try:
        asked = executor.submit(worker.next_result)
        while True:
            # Asking one ahead keeps the worker busy while a result travels.
            following = executor.submit(worker.next_result)
            result = asked.result()
            if result is None or not job.wanted():
                return
            job.receive(result)
            between_results()
            asked = following
    finally:
        executor.submit(worker.finish).result()


POOL = Pool(max(1, int(os.environ.get("RNNVIZ_WORKERS", "2"))))
