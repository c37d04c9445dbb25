"""Worker processes, for work that another core can do meanwhile."""

import atexit
import gc
import os
import signal
import sys
import threading
from concurrent.futures import BrokenExecutor, Executor

# A container may forbid workers, and the system may kill one. They only save time,
# so whoever meets one of these does the work itself.
UNAVAILABLE = (OSError, NotImplementedError, BrokenExecutor)


def cores() -> int:
    """How many cores this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def start_workers(count: int) -> Executor:
    """A pool whose processes end with this one, even if it is killed."""
    import multiprocessing  # most commands start no worker, and should not pay
    from concurrent.futures import ProcessPoolExecutor

    # Not forked, as a copy of an open database connection could corrupt it.
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(count, context, _set_up, gc.get_threshold())


def _set_up(*gc_threshold: int) -> None:
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    atexit.register(gc.freeze)  # spares a last sweep, which the parent would wait for


def _die_with_parent() -> None:
    from multiprocessing import parent_process

    parent = parent_process()
    if parent:
        parent.join()
        os._exit(1)
