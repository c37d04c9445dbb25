"""Reads the reports of a backfill on other cores, while this process stores them.

The workers never touch the database. Runs are stored in the order given, one
transaction each, so the result is the same as without them.
"""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from itertools import repeat

from rooflinedb.errors import RooflineError
from rooflinedb.usecases.ingest import Job, Prepared, prepare

# Fewer reports are read sooner than the workers start.
MIN_JOBS = 24
# More cannot be kept busy by one writer, and each may hold a large report in memory.
_MAX_WORKERS = 3


def read_ahead(jobs: Sequence[Job]) -> Iterator[Prepared | None]:
    """For each job in order, its run; or None, and the caller must read it itself.

    That is how an error is reported too: by meeting it again.
    """
    workers = min(_cores(), _MAX_WORKERS)
    done = 0
    if len(jobs) >= MIN_JOBS and workers > 1:
        # A container may forbid workers, and the system may kill one.
        with suppress(OSError, NotImplementedError, BrokenExecutor):
            for prepared in _in_workers(jobs, workers):
                yield prepared
                done += 1
    yield from repeat(None, len(jobs) - done)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _in_workers(jobs: Sequence[Job], workers: int) -> Iterator[Prepared | None]:
    import multiprocessing  # most ingests are of one report, and should not pay
    from concurrent.futures import ProcessPoolExecutor

    # Not forked, as a copy of an open database connection could corrupt it.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, gc.get_threshold())
    waiting: deque[Future[Prepared | None]] = deque()
    try:
        for job in jobs:
            waiting.append(pool.submit(_try_to_prepare, job))
            if len(waiting) > 2 * workers:  # or memory would grow with the backfill
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(*gc_threshold: int) -> None:
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """A pool's workers would outlive a parent that was killed."""
    from multiprocessing import parent_process

    parent = parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _try_to_prepare(job: Job) -> Prepared | None:
    if not all(path.exists() for path in job.paths):
        return None  # it may be in an archive, which the parent has unpacked already
    try:
        # The kernels would take longer to hand over than they took to read.
        return prepare(None, job)._replace(kernels=())
    except RooflineError:
        return None
