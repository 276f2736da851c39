"""Costly results: a cache, bounded in bytes, and the `Runner` through which views use it.

`by_link` keeps the parts of pages that a whole class has open.

A host may end a page's run at any click, or when its connection drops. So long work has a thread of
its own. The next run finds it under way and waits for it, and it is done once.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from itertools import count
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from cachetools import TTLCache

from rnnviz.ui.turns import give_way

T = TypeVar("T")
Keys = TypeVarTuple("Keys")
Progress = Callable[[float], object]  # is told the share of the work that is done

_BYTES = 32 * 2**20
_SMALLEST = 128 * 2**10  # what an entry counts for at the least, which bounds their number too
_SECONDS = 600
_PAGE_PARTS = 400  # a test holds each under 128 kB
_REPORT_SECONDS = 0.2


class Runner:
    """Runs costly work. This plain one runs it at once and keeps nothing."""

    def remember(self, key: Hashable, make: Callable[[], T], size: Callable[[T], int]) -> T:
        """What `make` returns. It may be kept under `key`, where it takes `size` bytes."""
        return make()

    def recall(self, key: Hashable) -> object:
        """What is kept under `key`, or None."""
        return None

    def run_long(self, work: Callable[[Progress], T]) -> T:
        """Do work that takes a while, and that reports the share it has done."""
        return work(lambda share: None)


PLAIN = Runner()


class _Cached(NamedTuple):
    value: object
    size: int  # bytes


_entries: TTLCache[Hashable, _Cached] = TTLCache(
    maxsize=_BYTES, ttl=_SECONDS, getsizeof=lambda entry: entry.size
)
# Only the trace of a large upload is too large, and the limits on uploads bound it.
_oversize: TTLCache[Hashable, _Cached] = TTLCache(maxsize=1, ttl=_SECONDS)
_lock = threading.Lock()


def remember(key: Hashable, make: Callable[[], T], size: Callable[[T], int] = lambda value: 0) -> T:
    """The value kept under `key`, made first if there is none. `size` gives its bytes."""
    found = _entry(key)
    if found is not None:
        return cast(T, found.value)
    value = make()
    entry = _Cached(value, max(size(value), _SMALLEST))
    place = _entries if entry.size <= _BYTES else _oversize
    with _lock:
        place[key] = entry
    return value


def recall(key: Hashable) -> object:
    """The value kept under `key`, or None."""
    found = _entry(key)
    return found.value if found else None


def _entry(key: Hashable) -> _Cached | None:
    with _lock:
        _oversize.expire()
        return _entries.get(key) or _oversize.get(key)


def by_link(draw: Callable[[*Keys], T]) -> Callable[[*Keys], T]:
    """Decorates a small part of a page, so that it is drawn once for all who have the same link.

    Its arguments are the key. A `Visit` can't be one, so nothing else of a visitor's gets in.
    What it returns is shared, so nobody may change that, and it must hold no generator.
    """

    @wraps(draw)
    def kept(*keys: *Keys) -> T:
        return cast(T, _page_part(draw, keys))

    return kept


@lru_cache(maxsize=_PAGE_PARTS)
def _page_part(draw: Callable[..., object], keys: tuple[object, ...]) -> object:
    """All kinds of part share this cache, so that one number bounds their memory."""
    return draw(*keys)


@dataclass
class _LongWork:
    result: Future[Any] = field(init=False)
    share: float = 0.0  # that is done
    watchers: int = 0  # the runs that wait for it


_thread = ThreadPoolExecutor(max_workers=1)  # one piece at a time bounds the memory they take
_uncollected: TTLCache[Hashable, _LongWork] = TTLCache(maxsize=128, ttl=3600)
_work_lock = threading.Lock()


@dataclass
class SharedRunner(Runner):
    """Results go in the shared cache, and long work runs one piece at a time."""

    progress: Progress = lambda share: None
    # Long work is known by the key that is being made, and its number among that key's pieces.
    _names: Iterator[Hashable] | None = None

    def remember(self, key: Hashable, make: Callable[[], T], size: Callable[[T], int]) -> T:
        outer_names = self._names
        self._names = ((key, number) for number in count())
        try:
            return remember(key, make, size)
        finally:
            self._names = outer_names

    def recall(self, key: Hashable) -> object:
        return recall(key)

    def run_long(self, work: Callable[[Progress], T]) -> T:
        name = next(self._names) if self._names else object()
        give_way()
        watched = _watch(name, work)
        try:
            while True:
                self.progress(watched.share)  # also lets the run end, if its visitor has moved on
                if wait([watched.result], _REPORT_SECONDS).done:
                    break
        finally:
            with _work_lock:
                watched.watchers -= 1
        with _work_lock:
            _uncollected.pop(name, None)
        return cast(T, watched.result.result())


def _watch(name: Hashable, compute: Callable[[Progress], object]) -> _LongWork:
    """The work of this name, which is begun unless it is under way or done."""
    with _work_lock:
        work = _uncollected.get(name)
        if work is None:
            work = _uncollected[name] = _LongWork()
            work.result = _thread.submit(_do, name, work, compute)
        work.watchers += 1
    return work


def _do(name: Hashable, work: _LongWork, compute: Callable[[Progress], object]) -> object:
    def report(share: float) -> None:
        """Work that nobody waits for goes on, until it holds up work that somebody does."""
        work.share = share
        with _work_lock:
            if not work.watchers and any(map(_is_awaited, _uncollected.values())):
                _uncollected.pop(name, None)
                raise CancelledError

    report(0)
    return compute(report)


def _is_awaited(work: _LongWork) -> bool:
    return work.watchers > 0 and not work.result.done()
