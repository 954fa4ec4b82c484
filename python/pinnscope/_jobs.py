"""Runs a long call on a thread of its own, so that this one can show progress and hear Ctrl-C."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from . import _native

Value = TypeVar("Value")
Progress = bool | Callable[[float], object]

_QUIET_SECONDS = 2


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a call. `result` is what `run`, `solve` or `study` had by then, or None."""

    def __init__(self, result: Any = None) -> None:
        super().__init__()
        self.result = result


def waited_for(label: str, work: Callable[[_native.Job], Value], progress: Progress) -> Value:
    job = _native.Job()
    began, line = time.monotonic(), ""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work, job)
        try:
            while not wait([future], timeout=0.1).done:
                if callable(progress):
                    progress(job.share())
                elif progress and time.monotonic() - began > _QUIET_SECONDS:
                    now = f"\r{label} {job.share():4.0%}"
                    if now != line:
                        print(line := now, end="", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            job.stop()
            raise Interrupted(None if future.exception() else future.result()) from None
        finally:
            job.stop()
            if line:
                print("\r" + " " * len(line), end="\r", file=sys.stderr, flush=True)
        return future.result()
