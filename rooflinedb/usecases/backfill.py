"""Reads the reports of a backfill on other cores, while this process stores them.

The workers never touch the database. Runs are stored in the order given, one
transaction each, so the result is the same as without them.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import repeat

from rooflinedb import workers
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
    count = min(workers.cores(), _MAX_WORKERS)
    done = 0
    if len(jobs) >= MIN_JOBS and count > 1:
        with suppress(*workers.UNAVAILABLE):
            for prepared in _in_workers(jobs, count):
                yield prepared
                done += 1
    yield from repeat(None, len(jobs) - done)


def _in_workers(jobs: Sequence[Job], count: int) -> Iterator[Prepared | None]:
    pool = workers.start_workers(count)
    waiting: deque[Future[Prepared | None]] = deque()
    try:
        for job in jobs:
            waiting.append(pool.submit(_try_to_prepare, job))
            if len(waiting) > 2 * count:  # or memory would grow with the backfill
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _try_to_prepare(job: Job) -> Prepared | None:
    if not all(path.exists() for path in job.paths):
        return None  # it may be in an archive, which the parent has unpacked already
    try:
        # The kernels would take longer to hand over than they took to read.
        return prepare(None, job)._replace(kernels=())
    except RooflineError:
        return None
