"""Check a series against its columns of times and sample numbers."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sensorlab.readers.headers import names_clock, names_time
from sensorlab.readers.numerals import kind
from sensorlab.readers.tables import Table, row_list

DAY = 86_400  # seconds
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}")
_DATE_FORMATS = [
    *(f"{first}-{year}" for year in ("%Y", "%y") for first in ("%d-%m", "%m-%d", "%d-%b")),
    *("%Y-%m-%d", "%Y-%b-%d", "%y-%m-%d"),
]


def is_clock(table: Table, j: int) -> bool:
    """Whether a column holds times or sample numbers, to judge by its heading or first cells."""
    first = [table.cell(i, j) for i in range(len(table.rows[:3]))]
    counts_rows = table.header[j] == "1" and first == [*"012"]
    return names_clock(table.header[j]) or counts_rows or kind(first[0]) == "time"


def check_clocks(table: Table, clocks: list[int]) -> tuple[bool, list[str]]:
    """Whether the newest sample comes first, and where samples are missing between the rows."""
    ticking = {j: steps for j, steps in _steps(table, clocks) if _direction(steps)}
    backwards = [j for j, steps in ticking.items() if _direction(steps) < 0]
    if backwards and all(kind(table.cell(0, j)) == "number" for j in backwards):  # or a countdown?
        raise ValueError(
            f"{table.place(1, backwards[0])}: time runs backwards. Sort the oldest first."
        )
    for j, steps in ticking.items():
        if jumps := _jumps(table, j, _direction(steps) * steps):
            return bool(backwards), [jumps]
    return bool(backwards), []


def _direction(steps: np.ndarray) -> int:
    """1 or -1 if a clock nearly always moves that way. A column of durations does neither."""
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return int(up > 2 * down) - int(down > 2 * up)


def _jumps(table: Table, j: int, steps: np.ndarray) -> str:
    """Say where a clock goes back or moves too far, if it does."""
    known = steps[~np.isnan(steps)]
    usual = np.median(known)
    tick = usual or known[known > 0].min()  # a coarse clock stands still at most samples
    jitter = np.quantile(np.abs(known - usual), 0.9, method="lower") if usual else 0
    odd = np.flatnonzero((steps > 1.6 * tick + 10 * jitter) | (steps < 0)) + 1
    if not len(odd):
        return ""
    seconds = " s" if kind(table.cell(0, j)) == "time" else ""
    step = f"it moves by {steps[odd[0] - 1]:.7g}{seconds}, where {tick:.7g}{seconds} is usual"
    more = f" It also jumps at {row_list(table.rows[odd[1:]])}." if len(odd) > 1 else ""
    return f"{table.place(odd[0], j)}: {step}.{more}"


def _steps(table: Table, clocks: list[int]) -> Iterator[tuple[int, np.ndarray]]:
    """Each clock's column and its moves from row to row, with NaN where it cannot be read."""
    first = {j: table.cell(0, j) for j in clocks}
    dates = [j for j in clocks if _DATE.fullmatch(first[j])]
    hours = [j for j in clocks if re.match(r"\d+:\d\d", first[j])]
    for j in clocks:
        if kind(first[j]) == "number":
            steps = np.diff(table.numbers(j, gaps=True))
            if names_time(table.header[j]) or _counts(steps):
                yield j, steps
        elif j in hours and dates:  # one clock in two columns
            yield j, np.diff(_days(table.text(dates[0])) + _time_of_day(table.text(j)))
        elif j in hours:
            steps = np.diff(_time_of_day(table.text(j)))
            yield j, steps - DAY * np.round(steps / DAY)  # across midnight
        elif j not in dates or not hours:
            yield j, np.diff(_moments(table.text(j)))


def _counts(steps: np.ndarray) -> bool:
    """Whether a column moves by whole numbers at most rows, as the stage of a test does not."""
    whole = (steps != 0) & (steps == steps.round())
    return bool(2 * np.count_nonzero(whole) > len(steps))


def _moments(cells: list[str]) -> np.ndarray:
    """Dates, each perhaps with a time of day, in seconds."""
    if re.match(r"\d{4}-\d\d-\d\d(?!.*m$)", cells[0], re.I):
        return _iso(cells)
    days = _days([cell.partition(" ")[0] for cell in cells])
    return days + _time_of_day([cell.partition(" ")[2] for cell in cells])


def _iso(cells: list[str]) -> np.ndarray:
    return _seconds(pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True))


def _seconds(moments: pd.DatetimeIndex) -> np.ndarray:
    return (moments - moments.min()).total_seconds().to_numpy()


def _days(dates: list[str]) -> np.ndarray:
    """Dates in seconds. Is 02/03 in March? Take the format in which the dates move least."""
    index, distinct = pd.factorize(np.array(dates, dtype=object))
    dashed = [re.sub("[/.]", "-", date.strip(" ,")) for date in distinct]
    readings = [_seconds(pd.to_datetime(dashed, format=f, errors="coerce")) for f in _DATE_FORMATS]
    return min(readings, key=lambda s: (np.isnan(s).sum(), np.nansum(np.abs(np.diff(s)))))[index]


def _time_of_day(times: list[str]) -> np.ndarray:
    """Times such as "17:43:22,5" or "5:43 PM" in seconds, from some fixed moment."""
    index, distinct = pd.factorize(np.array(times, dtype=object))
    cells = [time.strip().lower().replace(",", ".") or "0:00" for time in distinct]
    since_midnight = _iso(["2000-01-01", *(f"2000-01-01 {cell.rstrip(' apm')}" for cell in cells)])
    seconds = since_midnight[1:]
    if cells[0].endswith("m"):
        afternoon = np.array([cell.endswith("pm") for cell in cells])
        seconds = seconds % (DAY / 2) + afternoon * DAY / 2
    return seconds[index]
