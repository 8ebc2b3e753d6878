"""Read a calibration run."""

import re
from dataclasses import dataclass, field

import numpy as np

from sensorlab.calibration import Calibration
from sensorlab.readers.grid import grid_heads, read_grid
from sensorlab.readers.numerals import DEGREES, plain
from sensorlab.readers.roles import ROLES, assign, is_header, unclear
from sensorlab.readers.sensors import check_one_sensor, label_columns
from sensorlab.readers.sheets import Sheet, Source, read_sheet
from sensorlab.readers.tables import Table, find_header

_RISING = r"up\w*|ris\w+|inc\w*|asc\w*|auf\w*|u|\+1?|1(\.0)?|↑"
_FALLING = r"down\w*|fall\w*|dec\w*|desc\w*|ab\w*|d|dn|-(1(\.0)?)?|↓"


@dataclass(frozen=True, eq=False)
class LabRun(Calibration):
    """A calibration from a file: ``units`` by role, and ``notes`` on how the file was read."""

    units: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def read_calibration(
    path: Source,
    reference: str | None = None,
    output: str | None = None,
    reading: str | None = None,
    temperature: str | None = None,
    sheet: str | None = None,
    *,
    direction: str | None = None,
    decimal: str | None = None,
) -> LabRun:
    """Read a CSV, TSV or Excel file with one point a row, or a grid of outputs.

    Parameters
    ----------
    path : path or binary file
    reference, output, reading, temperature, direction : str, optional
        The headings of the reference value, the sensor's output, its temperature reading, the
        soak temperature and the sweep's direction. Name only what the headings leave unclear.
        Either of ``reading`` and ``temperature`` stands in for the other.
    sheet : str, optional
        Needed only if several sheets hold a calibration.
    decimal : {".", ","}, optional
        Needed only if the numbers leave it open, as "1,500" does.

    Returns
    -------
    Calibration
        Its ``notes`` say which columns were used and which lines were passed over.

    Examples
    --------
    >>> from sensorlab.resources import shipped
    >>> run = read_calibration(shipped("data") / "li2016_table1.csv")
    >>> len(run), len(run.soaks), run.full_scale, run.unit
    (187, 11, 80000.0, 'Pa')
    """
    names = [reference, output, temperature, reading, direction]
    named = {role: name for role, name in zip(ROLES, names, strict=True) if name is not None}

    def heads_a_list(cells: list[str]) -> bool:
        return is_header(cells, named, 3)

    def is_list(candidate: Sheet) -> bool:
        return any(map(heads_a_list, candidate.top.values()))

    found = read_sheet(path, sheet, lambda candidate: is_list(candidate) or grid_heads(candidate))
    if not named and not is_list(found) and grid_heads(found):
        points, units, notes = read_grid(found, decimal)
    else:
        table = Table(found, find_header(found, heads_a_list), decimal)
        points, units, notes = _read_list(table, named)

    y = points["reference"]
    if np.ptp(y) == 0:
        raise ValueError(f"{found.name}: the reference is {y[0]:g} at every point.")
    soak_role = "temperature" if "temperature" in points else "reading"
    reading_role = "reading" if "reading" in points else "temperature"
    units = {role: units.get(role, "") for role in points}
    if soak_role == "reading" and _is_noise(points["reading"], y, points["output"]):
        groups = np.full(len(y), np.median(points["reading"]))
    else:
        groups = _soaks(points[soak_role], y, units[soak_role], soak_role, found.name)
    if soak_role != reading_role and np.ptp(groups) > 0 and np.ptp(points["reading"]) == 0:
        raise ValueError(f"{found.name}: the temperature reading is the same in every soak.")
    if not np.array_equal(groups, points[soak_role]):
        soaks = f"{len(set(groups))} soaks" if np.ptp(groups) else "one soak"
        notes.append(f"Points at nearly equal temperatures form {soaks}.")
    for soak, count in zip(*np.unique(groups, return_counts=True), strict=True):
        if count == 1:
            notes.append(f"Only one point is at a {soak_role} of {soak:g}. Is that mistyped?")
    if reading_role != "reading":
        notes.append("There is no temperature reading, so the model takes the temperature itself.")
    sweeps = points.get("direction")
    if sweeps is None and (sweeps := _sweeps(y, groups)) is not None:
        notes.append("The reference rises and falls in turn, so the rows' order gives the sweeps.")
    simulated = "simulated" in " ".join([found.name, *found.lines[:3]]).lower()
    return LabRun(
        X=np.column_stack([points["output"], points[reading_role]]),
        y=y,
        groups=groups,
        full_scale=float(np.ptp(y)),
        unit=units["reference"],
        source=f"simulated data in {found.name}" if simulated else found.name,
        direction=sweeps,
        units=units,
        notes=tuple(notes),
    )


def _read_list(table: Table, named: dict[str, str]) -> tuple[dict, dict, list[str]]:
    """Each point's numbers by role, the units by role, and notes."""
    columns = assign(table, named, ROLES, skip=label_columns(table))
    if "direction" in columns and "direction" not in named:
        words = {plain(cell) for cell in table.text(columns["direction"])}
        if all(map(str.isdecimal, words)):  # it counts the sweeps
            del columns["direction"]
    missing = [role for role in ("reference", "output") if role not in columns]
    if not {"temperature", "reading"} & set(columns):
        raise unclear(
            table, [*missing, "temperature"], "A temperature reading (--reading) will do. "
        )
    if missing:
        raise unclear(table, missing)
    points = {role: table.numbers(j) for role, j in columns.items() if role != "direction"}
    if "direction" in columns:
        points["direction"] = _directions(table, columns["direction"])
    notes = [f'"{table.header[j]}" is {ROLES[role]}.' for role, j in columns.items()]
    unused = {j: f'"{h}"' for j, h in enumerate(table.header) if j not in columns.values()}
    for j in unused:
        check_one_sensor(table, j, points)
    if unused:
        notes.append(f"Columns not used: {', '.join(unused.values())}.")
    return points, {role: table.unit(j) for role, j in columns.items()}, notes + table.notes


def _directions(table: Table, j: int) -> np.ndarray:
    words = [plain(cell).lower() for cell in table.text(j)]
    signs = [bool(re.fullmatch(_RISING, w)) - bool(re.fullmatch(_FALLING, w)) for w in words]
    if 0 in signs:
        i = signs.index(0)
        raise ValueError(f'{table.place(i, j)}: write "up" or "down", not "{table.cell(i, j)}".')
    return np.array(signs)


def _is_noise(reading: np.ndarray, y: np.ndarray, output: np.ndarray) -> bool:
    """Whether a reading keeps no level from row to row, and the output does not follow it."""
    if (
        np.ptp(reading) == 0 or np.mean(np.diff(reading) ** 2) < 0.7 * reading.var()
    ):  # noise gives 2
        return False
    from scipy.special import fdtrc

    x, t = ((v - v.mean()) / v.std() for v in (y, reading))
    design = np.column_stack([x**0, x, x**2, t, t * x])
    without, with_t = (
        np.sum((output - A @ np.linalg.lstsq(A, output)[0]) ** 2) for A in (design[:, :3], design)
    )
    freedom = len(y) - 5  # an F test of the two terms in t
    return freedom > 0 and fdtrc(2, freedom, (without / (with_t + 1e-300) - 1) * freedom / 2) > 1e-4


def _soaks(values: np.ndarray, y: np.ndarray, unit: str, role: str, name: str) -> np.ndarray:
    """Label each point with its soak's median, so that 24.9 and 25.1 °C are left out together."""
    levels = np.unique(values)
    gaps = np.diff(levels)
    if role == "temperature" or re.fullmatch(DEGREES, unit, re.I):
        noise = 0.75  # degrees
    else:  # in counts or volts, only the readings' own spacing gives a scale
        noise = 2.0 * np.array_equal(levels, levels.round())
    usual = np.ptp(np.quantile(values, [0.05, 0.95], method="nearest"))  # without a stray -999
    widest = 1.9 if re.fullmatch(DEGREES, unit, re.I) else np.inf  # 23 and 25 °C are two soaks
    apart = max(noise, min(usual / 50, gaps.max(initial=0) / 3, widest))
    index = np.searchsorted(levels[1:][gaps > apart], values, side="right")
    soaks = [values[index == i] for i in range(index.max() + 1)]
    is_ramp = max(map(np.ptp, soaks)) > max(8 * noise, np.ptp(levels) / 4)
    is_noise = len(soaks) > 1 and np.median(gaps[gaps > apart]) < np.median([*map(np.ptp, soaks)])
    spans = [np.ptp(y[index == i]) / np.ptp(y) for i in range(len(soaks))]
    is_split = max(spans) < 0.9 and role == "reading"  # pieces of one sweep
    if is_ramp or is_noise or is_split or (len(soaks) > 1 and np.median([*map(len, soaks)]) < 2):
        raise ValueError(
            f"{name}: the temperatures do not fall into separate soaks of several points each. "
            'Add a column "soak" with the set point of each row, or with its band on a ramp.'
        )
    return np.array([np.sort(soak)[len(soak) // 2] for soak in soaks])[index]


def _sweeps(y: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Each point's direction, if in every soak the reference goes up and down in long runs."""
    direction = np.zeros(len(y), dtype=int)
    for soak in np.unique(groups):
        steps = np.diff(y[groups == soak])
        moves = np.flatnonzero(np.abs(steps) > np.ptp(y) / 500)
        signs = np.sign(steps[moves])
        runs = np.split(signs, np.flatnonzero(np.diff(signs)) + 1)
        if len(runs) < 2 or min(map(len, runs)) < 3:
            return None
        latest = np.searchsorted(moves, np.arange(len(steps) + 1)) - 1  # the move that led here
        direction[groups == soak] = signs[latest.clip(0)]
    return direction
