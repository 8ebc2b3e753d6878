"""Read a sequence of errors, sampled at a steady rate."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sensorlab.readers.headers import find_header, matching, name_and_unit
from sensorlab.readers.numerals import kind
from sensorlab.readers.sheets import Sheet, Source, read_sheet
from sensorlab.readers.tables import Table, row_list

_CLOCK = re.compile(
    r"(elapsed|date|unix)?[ _]?(time|zeit|temps|tiempo|时间)([ _]?stamp)?|elapsed|date|seconds"
    r"|(frame|sample|index|step|row|measurement)([ _]?(no\.?|number|index))?|n|no\.?|nr\.?|i|#",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Recording:
    """A series, the file's row for each sample, and notes on how the file was read."""

    values: np.ndarray
    rows: np.ndarray
    name: str
    unit: str
    source: str
    notes: list[str]

    def every(self, n: int) -> "Recording":
        """The same recording at a lower rate."""
        if n < 1:
            raise ValueError(f"To take every nth sample, n must be 1 or more, not {n}.")
        notes = self.notes + [f"Only one sample in {n} is used."] * (n > 1)
        return replace(self, values=self.values[::n], rows=self.rows[::n], notes=notes)


def read_series(
    path: Source,
    column: str | None = None,
    minus: str | None = None,
    sheet: str | None = None,
    *,
    skip_gaps: bool = False,
    decimal: str | None = None,
) -> np.ndarray:
    """One column of a CSV, TSV or Excel file, or the difference of two.

    Parameters
    ----------
    path : path or binary file
    column, minus : str, optional
        Headings. ``column`` is needed only if several columns could be the series.
    sheet : str, optional
        Needed only if several sheets hold data.
    skip_gaps : bool
        Join the samples on both sides of a gap. By default a gap is an error that says where
        it is: a cell with no number, or a jump in a column of times or sample numbers.
    decimal : {".", ","}, optional
        Needed only if the numbers leave it open, as "1,500" does.

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> from io import BytesIO
    >>> log = BytesIO(b"Sensor (K);Reference (K)\\n300,5;300\\n301,25;301")
    >>> read_series(log, "sensor", minus="reference")
    array([0.5 , 0.25])
    """
    return read_recording(path, column, minus, sheet, skip_gaps=skip_gaps, decimal=decimal).values


def read_recording(
    path: Source,
    column: str | None = None,
    minus: str | None = None,
    sheet: str | None = None,
    *,
    skip_gaps: bool = False,
    decimal: str | None = None,
) -> Recording:
    """Like `read_series`, with what a report needs to know about the file."""
    names = [str(name) for name in (column, minus) if name is not None]

    def is_header(cells: list[str]) -> bool:
        named = names and all(matching(cells, name) for name in names)
        return bool(named) and "number" not in map(kind, cells)

    def suits(candidate: Sheet) -> bool:
        if names and not names[0].isdecimal():
            return any(map(is_header, candidate.top.values()))
        return len(candidate.top) > 10 and bool(candidate.usual_row[0])

    found = read_sheet(path, sheet, suits)
    table = Table(found, find_header(found, is_header), decimal)
    clocks = [j for j in range(len(table.header)) if _is_clock(table, j)]
    used = [table.column(name) for name in names]
    if column is None:
        used.insert(0, _only_column(table, {*clocks, *used}))
    units = {table.unit(j) for j in used} - {""}
    if len(units) > 1:
        raise ValueError(f"The two columns have different units: {' and '.join(sorted(units))}.")
    columns = [table.numbers(j, gaps=True) for j in used]
    gaps = [
        table.complaint(np.flatnonzero(np.isnan(values)), j)
        for j, values in zip(used, columns, strict=True)
        if np.isnan(values).any()
    ]
    gaps += _jumps(table, [j for j in clocks if j not in used])
    if gaps and not skip_gaps:
        raise ValueError(
            f"{gaps[0]} A series must have no gaps. Mend the file, or join the samples "
            "on both sides with skip_gaps=True (--skip-gaps)."
        )
    values = columns[0] - columns[1] if minus is not None else columns[0]
    good = ~np.isnan(values)
    name = " − ".join(name_and_unit(table.header[j])[0] for j in used)
    notes = table.notes + [f"Skipped as a gap: {gap}" for gap in gaps]
    return Recording(values[good], table.rows[good], name, "".join(units), found.name, notes)


def _is_clock(table: Table, j: int) -> bool:
    name, unit = name_and_unit(table.header[j])
    counts_rows = name == "1" and [table.cell(i, 0) for i in range(len(table.rows[:3]))] == [*"012"]
    timed = name.lower() == "t" and unit.lower() in ("s", "ms", "min")
    return bool(_CLOCK.fullmatch(name) or timed or counts_rows or kind(table.cell(0, j)) == "time")


def _only_column(table: Table, taken: set[int]) -> int:
    """The only column of numbers that is not a clock, or else the only one called an error."""
    found = [j for j in table.numeric if j not in taken]
    if len(found) > 1:
        found = [j for j in found if name_and_unit(table.header[j])[0].lower() in ("error", "err")]
    if len(found) != 1:
        raise ValueError(
            f"Which column of {table.sheet.name} is the series? Its columns are {table.listing}. "
            "Name one with column= (--column), and any reference to subtract with minus= (--minus)."
        )
    return found[0]


def _jumps(table: Table, clocks: list[int]) -> list[str]:
    """Where samples are missing though no cell is empty."""
    for j in clocks:
        steps = np.diff(_times(table, j))
        known = ~np.isnan(steps)
        steps[~known] = usual = np.median(steps[known]) if known.any() else 0
        if usual < 0:
            raise ValueError(f"{table.place(1, j)}: time runs backwards. Sort the oldest first.")
        if usual > 0:  # a clock too coarse to tick at most samples shows nothing
            jitter = np.quantile(np.abs(steps - usual), 0.9, method="lower")
            odd = np.flatnonzero((steps > 1.6 * usual + 10 * jitter) | (steps < 0)) + 1
            if not len(odd):
                return []
            more = f" It also jumps at {row_list(table.rows[odd[1:]])}." if len(odd) > 1 else ""
            step = f"it moves by {steps[odd[0] - 1]:g}, where {usual:g} is usual"
            return [f"{table.place(odd[0], j)}: {step}.{more}"]
    if len(table.header) > 1:
        return []
    passed = np.setdiff1d(np.arange(table.rows[0], table.rows[-1]), table.rows, assume_unique=True)
    empty = np.array([row for row in passed if not table.sheet.cells(row)])
    if 0 < len(empty) < len(table.rows) - 1:  # not just double spacing
        return [f'{table.sheet.name}, column "{table.header[0]}" is empty at {row_list(empty)}.']
    return []


def _times(table: Table, j: int) -> np.ndarray:
    """A clock's readings, with NaN for any that is neither a number nor an ISO date."""
    if kind(table.cell(0, j)) == "number":
        return table.numbers(j, gaps=True)
    moments = pd.to_datetime(table.text(j), format="ISO8601", errors="coerce", utc=True)
    return (moments - moments.min()).total_seconds().to_numpy()
