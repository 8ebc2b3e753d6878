"""The simulated error sequences and the recorded ones. Nothing here reaches the network."""

import csv
import hashlib
import io
import os
from contextlib import redirect_stdout
from pathlib import Path

import nbformat
import numpy as np
import pytest
import requests

from sensorlab import ErrorPredictor, read_series
from sensorlab.datasets import recordings
from sensorlab.datasets.recordings import load_telescope
from sensorlab.datasets.series import add_noise, angular_instrument, length_grating
from sensorlab.metrics import rmse

LOG = b"""Guiding Begins at 2020-01-01 20:00:00
Exposure = 3000 ms
Frame,Time,mount,RARawDistance,RAGuideDistance,ErrorCode
1,3.0,"Mount",1.0,0.5,0
2,6.0,"Mount",2.0,0.25,1
3,9.0,"DROP",,,2
4,12.0,"Mount",4.0,1.0,0
Guiding Ends at 2020-01-01 20:00:12
"""


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Stands in for the network: it serves ``server["file"]``, or is unreachable."""
    state = {"file": None, "asked": []}

    def get(url, **options):
        state["asked"].append(url)
        if state["file"] is None:
            raise requests.ConnectionError("A long message\nof several lines")
        response = requests.Response()
        response.status_code, response._content_consumed = 200, True
        response._content = state["file"]
        return response

    monkeypatch.setattr(requests, "get", get)
    monkeypatch.setattr(recordings.pooch, "os_cache", lambda name: tmp_path / "cache")
    return state


@pytest.fixture
def small_log(monkeypatch):
    """Makes LOG the pinned content of log 3."""
    monkeypatch.delenv("SENSORLAB_DATA", raising=False)
    monkeypatch.setitem(recordings.TELESCOPES, 3, hashlib.sha256(LOG).hexdigest())


@pytest.fixture
def data(need):
    return Path(need(os.environ.get("SENSORLAB_DATA"), "SENSORLAB_DATA is not set"))


@pytest.mark.parametrize(
    ("simulate", "shape"), [(angular_instrument, (240, 16, 124)), (length_grating, (334, 20, 200))]
)
def test_a_simulation_has_the_papers_shape_and_says_what_it_is(simulate, shape):
    case = simulate(seed=1)
    assert (len(case.values), case.window, case.training_windows) == shape
    assert "simulated" in case.name
    np.testing.assert_array_equal(case.values, simulate(seed=1).values)
    assert not np.allclose(case.values, simulate(seed=2).values)


def test_the_angular_error_has_its_causes_harmonics():
    amplitude = np.abs(np.fft.rfft(angular_instrument().values))[::2] / 120  # by cycles a turn
    assert set(np.flatnonzero(amplitude > 0.5)) == {1, 2, 17, 34}
    assert amplitude[1] == pytest.approx(206_265 * 3e-6 / 50e-3, abs=0.3)


def test_noise_has_the_stated_ratio_wherever_zero_is():
    signal = 1000 + np.sin(np.arange(100_000))
    power = np.mean((add_noise(signal, 15) - signal) ** 2)
    assert 10 * np.log10(0.5 / power) == pytest.approx(15, abs=0.1)
    np.testing.assert_array_equal(add_noise(signal, np.inf), signal)
    with pytest.raises(ValueError, match="decibels"):
        add_noise(signal, np.nan)


def test_a_log_is_downloaded_once_from_its_commit(server, small_log, capfd):
    server["file"] = LOG
    for _ in range(2):
        recording = load_telescope(3)
        assert (recording.values.tolist(), recording.lost) == ([1.0, 2.5, 4.75], (3,))
    assert len(server["asked"]) == 1 and "/27ca7e21dd014bb191b14bf" in server["asked"][0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("file", "cause"), [(None, "ConnectionError"), (LOG[:-1], "checksum")])
def test_a_failed_download_says_so_in_one_line(server, small_log, tmp_path, file, cause):
    server["file"] = file
    with pytest.raises(OSError, match=cause) as caught:
        load_telescope(3)
    assert "\n" not in str(caught.value)
    assert not list((tmp_path / "cache").iterdir())


def test_a_named_folder_is_searched_and_never_written(server, small_log, tmp_path, monkeypatch):
    copy = tmp_path / "mine" / "logs" / "performance_dataset03.txt"
    copy.parent.mkdir(parents=True)
    monkeypatch.setenv("SENSORLAB_DATA", str(tmp_path / "mine"))
    copy.write_bytes(LOG)
    assert len(load_telescope(3).values) == 3
    copy.write_bytes(b"edited")
    for number in (3, 7):
        with pytest.raises(OSError, match="no unaltered copy"):
            load_telescope(number)
    assert [path.read_bytes() for path in tmp_path.rglob("*.*")] == [b"edited"]
    assert not server["asked"]


def test_an_unknown_log_is_refused():
    with pytest.raises(ValueError, match="2, 3 and 7"):
        load_telescope(1)


@pytest.mark.parametrize("number", recordings.TELESCOPES)
def test_a_recording_agrees_with_a_plain_reading_of_its_log(data, number):
    text = next(data.rglob(f"performance_dataset0{number}.txt")).read_text(encoding="utf-8")
    values, lost, corrected = [], [], 0.0
    for row in csv.DictReader(text[text.index("Frame,") :].splitlines()):
        if row["mount"] == "DROP":
            lost.append(int(row["Frame"]))
        elif row["mount"] == "Mount":
            values.append(float(row["RARawDistance"]) + corrected)
            corrected += float(row["RAGuideDistance"])
    recording = load_telescope(number)
    np.testing.assert_allclose(recording.values, values, atol=1e-9)
    assert list(recording.lost) == lost


def test_auto_beats_the_paper_and_keeps_up_with_the_baselines_on_real_recordings(data):
    chamber = read_series(next(data.rglob("merged-20250129-132716.csv")), "t1", minus="Tref")
    gains = []
    for series in [*(load_telescope(n).values for n in recordings.TELESCOPES), chamber[::10]]:
        errors = {}
        for method in ("auto", "last-value", "AR", "NAPSO-SVM"):
            fitted = ErrorPredictor(method, population=8, iterations=5).fit(series[:220])
            errors[method] = rmse(series[220:334], fitted.predict(series[200:334]))
        assert errors["auto"] <= 1.05 * min(errors["last-value"], errors["AR"])
        gains.append(errors["NAPSO-SVM"] / errors["auto"])
    assert np.exp(np.mean(np.log(gains))) >= 2


def run_closing_section(asked):
    """Run lesson 14's first cell and its cells on a real recording, as a student would."""
    notebook = nbformat.read(Path(__file__).parents[1] / "notebooks/14_dynamic_errors.ipynb", 4)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    start = next(i for i, source in enumerate(code) if "download = False" in source)
    names = {}
    exec(code[0].replace("plots.use_style()", ""), names)
    with redirect_stdout(io.StringIO()):  # what the sections in between leave behind
        names["forecast"], lssvm = names["lesson"].mylab("forecast", "lssvm")
    names |= {"candidates": [(lssvm.linear, 10.0)], "grating": length_grating()}
    for source in code[start:]:
        exec(source.replace("download = False", f"download = {asked}"), names)


def test_the_lesson_shows_a_real_recording_when_asked(data, capsys):
    run_closing_section(asked=True)
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("(recorded)", "NAPSO-SVM", "auto", "image/png"))


@pytest.mark.parametrize("asked", [False, True])
def test_offline_the_lesson_says_one_line(server, small_log, capsys, asked):
    run_closing_section(asked)
    printed = capsys.readouterr().out
    assert printed.count("\n") == 1
    assert ("Could not download" in printed) == asked == bool(server["asked"])
