"""Series as instruments and people leave them: with notes, settings, codes and any clock."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from sensorlab.cli import main
from sensorlab.readers.series import read_recording

ERRORS = np.random.default_rng(0).normal(size=120).round(3).tolist()
LAYOUTS = {
    "Sample,Seconds,Error": "{i},{t},{e}",
    "Time,Error": "{t},{e}",
    "Stamp,Error": "2025-01-01 10:{m:02}:{s:02},{e}",
    "Channel,Seconds,Error": "A,{t},{e}",
    "Supply,Load,Error": "5,{i},{e}",
    "Error": "{e}",
}


def read(lines, *names, **options):
    return read_recording(io.BytesIO("\n".join(lines).encode()), *names, **options)


def rows_of(header):
    form = LAYOUTS[header]
    return [form.format(i=i, t=2 * i, m=i // 60, s=i % 60, e=e) for i, e in enumerate(ERRORS)]


@pytest.mark.parametrize("header", LAYOUTS)
@pytest.mark.parametrize("note", ["NOTE: gain changed", "NOTE: moved, 1.5, 2.5, done", "Gain: 1,2"])
def test_a_note_between_rows_is_no_gap_and_no_sample(header, note):
    rows = rows_of(header)
    for options in ({}, {"skip_gaps": True}):
        log = read([header, *rows[:40], note, *rows[40:]], "Error", **options)
        assert log.values.tolist() == ERRORS and log.notes[0].startswith("Row 42 is not data")


@pytest.mark.parametrize("header", LAYOUTS)
@pytest.mark.parametrize("names", [[], ["Error"]])
def test_settings_beneath_the_header_are_no_samples(header, names):
    settings = ["Range,10", "Rate=100 Hz", "NPLC,1,1"]
    if header.startswith("Channel"):
        settings.pop()  # it would be a sample from a channel called NPLC
    log = read([header, *settings, *rows_of(header)], *names)
    assert log.values.tolist() == ERRORS and log.name == "Error"


def test_a_row_that_may_be_a_setting_or_a_sample_is_asked_about():
    for header in ["Supply,Load,Error", "Sample,Seconds,Error"]:
        rows = rows_of(header)
        lines = [header, *rows[:40], "Gain,1,1", *rows[40:]]
        if header.startswith("Supply"):  # no clock shows that nothing is missing
            with pytest.raises(ValueError, match='row 42, column "Supply": "Gain"'):
                read(lines)
        assert read(lines, skip_gaps=header.startswith("Supply")).values.tolist() == ERRORS


@pytest.mark.parametrize("code", ["9.9e37", "-9.91E+37", "1E+38", "+1E+9", "-9999", "65535", "OL"])
@pytest.mark.parametrize("at", [0, 60, 120])
def test_an_overload_code_is_named_and_is_never_a_sample(code, at):
    lines = ["Volts", *map(str, ERRORS[:at]), code, *map(str, ERRORS[at:])]
    with pytest.raises(ValueError, match=f"row {at + 2}, .*--skip-gaps") as caught:
        read(lines)
    assert code == "OL" or "overload code" in str(caught.value)
    assert read(lines, skip_gaps=True).values.tolist() == ERRORS


def test_a_reading_that_only_looks_like_a_code_is_kept():
    for values in ([1000.01, 1000.02, 999.9, 1000.015] * 20, [*range(32_700, 32_768)]):
        assert read(["e", *map(str, values)]).values.tolist() == values


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("Position (motor),Position (encoder)", "Position (encoder) − Position (motor)", ""),
        ("T (ref),T (DUT)", "T (DUT) − T (ref)", ""),
        ("x (left arm),x (right arm)", "x (right arm) − x (left arm)", ""),
        ("x (1),x (2)", "x (2) − x (1)", ""),
        ("a (um),b (µm)", "b − a", "μm"),
        ("a (deg C),b (°C)", "b − a", "°C"),
    ],
)
def test_words_in_brackets_need_not_be_units(header, name, unit):
    log = read([header, "1,1.5", "2,2.25"], "2", "1")
    assert (log.values.tolist(), log.name, log.unit) == ([0.5, 0.25], name, unit)


@pytest.mark.parametrize("header", ["a (mrad),b (urad)", "a (degrees),b (radians)", "a (mT),b (G)"])
def test_different_units_are_still_refused(header):
    with pytest.raises(ValueError, match="different units"):
        read([header, "1,1.5", "2,2.25"], "2", "1")


def test_every_clock_is_checked():
    rows = [f"{i},{2 * i + 60 * (i >= 50)},{e}" for i, e in enumerate(ERRORS)]
    with pytest.raises(ValueError, match='row 52, column "time": it moves by 62, where 2'):
        read(["sample,time,e", *rows])
    durations = [f"{i},{5 + e},{e}" for i, e in enumerate(ERRORS)]
    assert read(["sample,time (ms),e", *durations]).values.tolist() == ERRORS


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Step", np.arange(120) // 5 % 8),
        ("I (A)", np.arange(120, 0, -1)),
        ("Measurement", np.geomspace(9.5, 1.1, 120)),
    ],
)
def test_a_column_that_is_only_named_like_a_counter_is_not_checked(heading, values):
    rows = [f"{i},{value},{e}" for i, (value, e) in enumerate(zip(values, ERRORS, strict=True))]
    assert read([f"time,{heading},e", *rows], "e").values.tolist() == ERRORS


CLOCKS = [
    "%Y-%m-%dT%H:%M:%S",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d.%m.%y %H:%M",
    "%Y/%m/%d %H:%M:%S.%f",
    "%d-%b-%Y %H:%M",
    "%d/%m/%Y,%H:%M:%S",
    "%H:%M:%S",
]


@pytest.mark.parametrize(
    ("form", "step"),
    [
        *((form, "10min") for form in CLOCKS),
        ("%d/%m/%Y", "D"),
        ("%m/%d/%Y", "D"),
        (CLOCKS[3], "6s"),
    ],
)
def test_any_clock_shows_the_order_and_the_gaps(form, step):
    times = pd.date_range("2025-03-01 23:55", periods=120, freq=step).strftime(form)
    header = "n,date,time,e" if "," in form else "n,when,e"

    def lines(order):
        return [header, *(f"{n},{times[i]},{ERRORS[i]}" for n, i in enumerate(order))]

    assert read(lines(range(120))).values.tolist() == ERRORS
    log = read(lines(range(120)[::-1]))
    assert log.values.tolist() == ERRORS and "newest" in log.notes[0] and log.rows[0] == 121
    with pytest.raises(ValueError, match="row 52, .* it moves by"):
        read(lines([*range(50), *range(80, 120)]))


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", ", "])
def test_a_series_may_be_one_long_row(separator):
    values = ERRORS * 170
    cells = list(map(str, values))
    assert read([separator.join(cells)]).values.tolist() == values
    rows = [["Time", *map(str, range(len(cells)))], ["Error", *cells]]
    log = read(map(separator.join, rows))
    assert log.values.tolist() == values and log.name == "Error"


def test_a_short_table_of_many_channels_is_not_turned():
    rows = [",".join(str(100 * i + j) for j in range(40)) for i in range(3)]
    assert read(rows, "5").values.tolist() == [4, 104, 204]
    assert read([",".join(f"c{j}" for j in range(40)), rows[0]], "c4").values.tolist() == [4]


@pytest.mark.parametrize(
    ("level", "noise"), [(10_000_011, 1), (1, 3e-8), (1e7, 1e-5), (4e-12, 1e-14)]
)
def test_predict_keeps_every_digit_that_matters(level, noise, tmp_path, capsys):
    series = level + noise * np.array(ERRORS)
    np.savetxt(tmp_path / "log.csv", series, "%.17g", header="f (Hz)", comments="")
    assert main(["predict", str(tmp_path / "log.csv"), "-o", str(tmp_path)]) == 0
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for text in (capsys.readouterr().out, report):
        value, error = map(float, re.search(r"to be (\S+) ± (\S+) Hz", text).groups())
        assert abs(value - series.mean()) < noise / 2 and 0.7 < error / noise < 1.4
    written = np.loadtxt(tmp_path / "predictions.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(written[:, 1], series[80:], rtol=0, atol=noise / 50)
    assert "No method finds a pattern" in report
    assert report.index("predicts this series") < report.index("<dt>RMSE") < report.index("doi.org")
