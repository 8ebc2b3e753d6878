"""The study's trials, statistics and cache, and the command that reports them."""

import re
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor

from sensorlab import Compensator, ErrorPredictor, load_calibration, studies, widgets
from sensorlab.cli import main
from sensorlab.compensation import published
from sensorlab.datasets.series import length_grating
from sensorlab.reports.reproduction import FILES, describe
from sensorlab.studies import FULL, SMALL, Budget, Trial, plan, run_trials, running, tables
from sensorlab.studies.trials import GUESSED, PLAIN, TESTS, TOLD, sequence

CIMA, RUN = tables.PROPOSED, load_calibration()
TINY = Budget(runs=2, svr_runs=2, search=(4, 2), svr_search=(4, 1))
MIXED = [Trial(test, m, 1, (6, 3)) for test in ("random", "angle") for m in TESTS[test]]


def assert_same(a, b):
    assert list(a) == list(b)
    for key in a:
        for name in a[key].keys() - {"seconds"}:
            np.testing.assert_array_equal(a[key][name], b[key][name], err_msg=str(key))


@pytest.fixture
def performed(monkeypatch):
    """The trials that this process has really performed."""
    calls, perform = [], Trial.perform
    monkeypatch.setattr(Trial, "perform", lambda trial: calls.append(trial) or perform(trial))
    return calls


@pytest.fixture(scope="module")
def cluster(need):
    need(find_spec("distributed"), "Dask is not installed")
    from distributed import LocalCluster

    quiet = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, **quiet) as cluster:
        yield cluster


def test_a_trial_is_the_public_estimator_fitted_to_training_points_only():
    train, test = RUN.random_third(3)
    model = Compensator(CIMA, 3, True, population=8, iterations=4).fit(train.X, train.y)
    outcome = run_trials([Trial("random", CIMA, 3, (8, 4))])["random", CIMA]
    np.testing.assert_allclose(
        8e4 * tables.errors_of(outcome)[0], abs(model.predict(test.X) - test.y), atol=1e-3
    )
    assert outcome["fitness"][0, -1] == model.search_.fun
    values = length_grating().values
    estimates = ErrorPredictor("AR", 20).fit(values[:220]).predict(values)[200:]
    row = tables.jiang_table(run_trials([Trial("length", "AR")])).iloc[0]
    assert row.rmse == pytest.approx(np.sqrt(np.mean((estimates - values[220:]) ** 2)))
    assert row.mape == pytest.approx(np.mean(np.abs(estimates / values[220:] - 1)))


def test_the_default_is_tested_as_a_new_measurement_and_as_told_the_soaks():
    train, _ = RUN.random_third(1)
    model = Compensator(extrapolate=True).fit(train.X, train.y, train.groups)
    new, told = (8e4 * Trial("random", m, 1).perform()["errors"] for m in ("physics", TOLD))
    np.testing.assert_allclose(new, model.predict(RUN.X) - RUN.y, atol=0.01)
    np.testing.assert_allclose(told, model.predict(RUN.X, groups=RUN.groups) - RUN.y, atol=0.01)
    assert abs(new).mean() > 2 * abs(told).mean()


def test_the_plain_polynomial_is_numpys_least_squares():
    outcome = Trial("unseen", PLAIN, 4).perform()
    terms = np.polynomial.polynomial.polyvander2d(*stats.zscore(RUN.X).T, (3, 2))
    known = RUN.groups != RUN.soaks[5]
    weights = np.linalg.lstsq(terms[known], RUN.y[known])[0]
    np.testing.assert_allclose(8e4 * outcome["errors"], terms @ weights - RUN.y, atol=0.01)


def test_random_search_scores_as_many_candidates_as_cima_and_never_follows_a_score(monkeypatch):
    batches, score = [], published.cv_mse
    monkeypatch.setattr(published, "cv_mse", lambda *a: batches.append(a[3]) or score(*a))
    Trial("random", CIMA, 0, (20, 15)).perform()
    assert sum(map(len, batches)) == 300
    batches.clear()
    Trial("random", GUESSED, 0, (20, 15)).perform()
    (C,) = batches
    assert len(C) == 300 and stats.kstest(np.log10(C), stats.uniform(-3, 7).cdf).pvalue > 0.01


def test_the_unseen_test_leaves_out_each_inner_soak_equally_often():
    trials = [t for t in plan(Budget(20), ("unseen",)) if t.method == "polynomial"]
    left_out = (~run_trials(trials)["unseen", "polynomial"]["trained"]).sum(axis=0)
    np.testing.assert_array_equal(left_out, 2 * ~np.isin(RUN.groups, [-20, 70]))


def test_the_noise_is_15_decibels_down():
    clean, noisy = sequence("length").values, sequence("noisy").values
    assert 10 * np.log10(clean.var() / (noisy - clean).var()) == pytest.approx(15, abs=1)


def test_averaging_by_position_gives_the_papers_svm_rows():
    trials = [t for t in plan(FULL, ("random", "fixed")) if t.method == "SVM"]
    table = tables.li_table(run_trials(trials)).set_index(["points", "test"]).loc["test"]
    # Two variances of 125 random numbers differ by 18 %, as a standard deviation.
    for name, rel in {"min": 0.15, "max": 0.15, "mean": 0.02, "variance": 0.4}.items():
        assert table[name]["random"] == pytest.approx(table[f"printed {name}"]["random"], rel=rel)
        assert table[name]["fixed"] == pytest.approx(table[f"printed {name}"]["fixed"], abs=4e-4)
    assert table.worst["random"] > 0.5 > 0.35 > table["max"]["random"]


@pytest.mark.parametrize(
    ("test", "method", "limit"),
    [
        ("random", CIMA, 2.1e-4),
        ("fixed", CIMA, 3.3e-4),
        ("random", TOLD, 4.4e-5),
        ("fixed", "physics", 3.056e-4),
        ("unseen", "physics", 2.6e-4),
    ],
)
def test_the_mean_error_on_table_1_meets_its_target(test, method, limit):
    runs = {"random": 50, "fixed": 3, "unseen": 9}[test]
    results = run_trials([Trial(test, method, run) for run in range(runs)])
    assert tables.errors_of(results[test, method]).mean() <= limit


@pytest.mark.parametrize(("test", "runs", "pairs"), [("random", 5, 5), ("unseen", 18, 9)])
def test_intervals_are_scipys_and_count_each_soak_once(test, runs, pairs):
    errors = np.random.default_rng(0).random((2, runs, 4))
    untrained = np.zeros((runs, 4), bool)
    results = {
        (test, m): {"errors": e, "trained": untrained}
        for m, e in zip(["polynomial", CIMA], errors, strict=True)
    }
    means = [[e[i::pairs].mean() for i in range(pairs)] for e in errors]
    (row,) = tables.differences(results).itertuples()
    assert (row.low, row.high) == pytest.approx(stats.ttest_rel(*means).confidence_interval())


def test_two_processes_and_a_dask_cluster_give_the_numbers_of_one(cluster):
    alone, before = run_trials(MIXED), cluster.scheduler.n_tasks
    assert_same(alone, run_trials(MIXED, jobs=2))
    assert_same(alone, run_trials(MIXED, scheduler=cluster.scheduler_address))
    assert cluster.scheduler.n_tasks - before >= len(MIXED)


def test_a_killed_study_resumes(tmp_path, performed):
    trials = [Trial("random", "PSO-RBF-LSSVM", run, (20, 10)) for run in range(40)]
    code = "import pathlib; from sensorlab.studies import *; run_trials({}, pathlib.Path())"
    with subprocess.Popen([sys.executable, "-c", code.format(trials)], cwd=tmp_path) as study:
        while len(list(tmp_path.glob("*.npz"))) < 3 and study.poll() is None:
            time.sleep(0.01)
        study.kill()
    kept = list(tmp_path.glob("*.npz"))
    kept[0].write_bytes(kept[0].read_bytes()[:500])
    resumed = run_trials(trials, tmp_path)
    assert len(performed) == 40 - (len(kept) - 1) < 40
    assert_same(resumed, run_trials(trials))


def test_the_cache_serves_nothing_after_a_change_of_settings_or_code(
    tmp_path, performed, monkeypatch
):
    package = Path(shutil.copytree(running.PACKAGE, tmp_path / "sensorlab"))
    monkeypatch.setattr(running, "PACKAGE", package)
    monkeypatch.setattr(running, "fingerprint", running.fingerprint.__wrapped__)
    for search, edited, total in [
        ((4, 2), None, 1),
        ((4, 2), "plots/reproduction.py", 1),
        ((4, 3), None, 2),
        ((4, 2), "optimize/cima.py", 3),
    ]:
        if edited:
            (package / edited).write_text("# changed", encoding="utf-8")
        run_trials([Trial("fixed", CIMA, 0, search)], tmp_path / "cache")
        assert len(performed) == total
    with pytest.raises(ValueError, match="other versions"):
        running._perform(MIXED[0], "the fingerprint of other code")


def test_the_command_writes_a_report_and_keeps_an_earlier_one(
    tmp_path, monkeypatch, performed, capsys, cluster
):
    monkeypatch.setattr(studies, "SMALL", TINY)
    words = ["reproduce", "--out", str(tmp_path)]
    assert main([*words, "--jobs", "1"]) == 0
    assert "100%" in capsys.readouterr().err
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 9 and "2 of 50 runs" in page and "not comparable" in page
    assert "[1.770e-4]" in page and "[0.9839]" in page and ">nan" not in page
    li = pd.read_csv(tmp_path / "li2016.csv")
    assert li["printed mean"].count() == 24 and (li.worst >= li["mean"]).all()
    assert {GUESSED, PLAIN, TOLD} <= set(li.method) and "when it is told" in page
    jiang = pd.read_csv(tmp_path / "jiang2018_simulated.csv")
    assert jiang["printed rmse"].count() == 9 and jiang.sequence.str.contains("simulated").all()

    performed.clear()
    (tmp_path / FILES[1]).write_text("mine", encoding="utf-8")
    assert main(words) == 1 and "--force" in capsys.readouterr().err
    assert (tmp_path / FILES[1]).read_text(encoding="utf-8") == "mine"
    for entry in sorted((tmp_path / "cache").iterdir())[:20]:
        entry.unlink()
    assert main([*words, "--force", "--scheduler", cluster.scheduler_address]) == 0
    assert not performed
    assert pd.read_csv(tmp_path / FILES[1]).equals(li)


@pytest.mark.parametrize("words", ["--runs=0", "--svr-runs=-1", "--runs=1000000000", "--jobs=0"])
def test_nonsense_is_refused_before_anything_is_written(words, tmp_path, capsys):
    assert main(["reproduce", "--out", str(tmp_path / "out"), words]) == 1
    assert words[-2:].strip("=") in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_report_says_what_was_cut():
    assert describe(FULL).startswith("Nothing is cut")
    assert "10 of 50 runs" in describe(SMALL) and "15 × 8" in describe(SMALL)
    assert "SVRs have 10 of 50" in describe(Budget(svr_runs=10))
    assert {trial.search for trial in plan(FULL)} == {()}


def test_the_widget_reads_out_the_test_error():
    panel = widgets.error_map_explorer()
    panel.set(method="SVM", test="fixed")
    assert f"{np.abs(RUN.y).mean():,.0f} Pa on the test" in panel.readout.value


def test_the_widgets_run_a_students_own_model():
    panel = widgets.error_map_explorer(own={"mine": lambda seed: DummyRegressor()})
    assert f"{np.abs(RUN.y).mean():,.0f} Pa on the test" in panel.readout.value
    panel = widgets.forecast_explorer({"mine": lambda W: ErrorPredictor("last-value", W)})
    ours, last = re.search(r"(\S+) on the test.*scores (\S+)\.", panel.readout.value).groups()
    assert ours == last
