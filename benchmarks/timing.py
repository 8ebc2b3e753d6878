"""Time rivals side by side. Each `bench_*.py` has a `run()` that yields `Row`s."""

import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import SimpleNamespace

import psutil

#: The peer of a row that gives the growth in time.
TENFOLD = "itself, at ten times the size"


@dataclass
class Row:
    """One measurement in seconds, beside a peer's or under a limit."""

    what: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    at_least: float | None = None  # the target for theirs / ours
    limit: float | None = None  # the target for ours, in seconds
    otherwise_met: bool = True  # any further targets
    stopped: bool = False  # the peer had not finished

    @property
    def met(self):
        fast_enough = self.at_least is None or self.theirs / self.ours >= self.at_least
        in_time = self.limit is None or self.ours <= self.limit
        return fast_enough and in_time and self.otherwise_met

    def __str__(self):
        ratio = f"{float(f'{self.theirs / self.ours:.3g}'):,g}×" if self.theirs else ""
        ratio = "over " * self.stopped + ratio
        targets = [f"≥ {self.at_least:.3g}×"] if self.at_least else []
        target = ", ".join(targets + ([f"≤ {duration(self.limit)}"] if self.limit else []))
        cells = [self.what, duration(self.ours), self.peer, ratio, target]
        return "| " + " | ".join(cells) + (" |" if self.met else ", **missed** |")


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995 or unit == "µs":
            return f"{seconds / size:.3g} {unit}"


def best_times(*functions, repeats=5):
    """The shortest time of each function. They take turns, so a busy spell hits them alike."""
    best = [float("inf")] * len(functions)
    for _ in range(repeats):
        for i, function in enumerate(functions):
            start = time.perf_counter()
            function()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


@contextmanager
def memory(pid=None):
    """Watch a process, by default this one. ``.megabytes`` is its peak resident size, sampled."""
    process, peak, done = psutil.Process(pid), SimpleNamespace(megabytes=0), threading.Event()

    def watch():
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.01):
                peak.megabytes = max(peak.megabytes, process.memory_info().rss / 1e6)

    threading.Thread(target=watch).start()
    try:
        yield peak
    finally:
        done.set()
