"""Page runs take turns, in order of arrival. Threads that share the GIL would all finish later than in a queue."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SLICE = 0.05  # seconds. A run that takes longer goes on beside the next, so that it stalls nobody.

_lock = threading.Lock()
_mine = threading.local()
_last: list[tuple[threading.Event, threading.Event]] = []  # the newest run's start and end


@contextmanager
def turn() -> Iterator[None]:
    started, _mine.ended = threading.Event(), threading.Event()
    with _lock:
        ahead, _last[:] = list(_last), [(started, _mine.ended)]
    for its_start, its_end in ahead:
        its_start.wait()
        its_end.wait(_SLICE)
    started.set()
    try:
        yield
    finally:
        give_way()


def give_way() -> None:
    """End this thread's turn, before it waits for something else."""
    if ended := getattr(_mine, "ended", None):
        ended.set()
