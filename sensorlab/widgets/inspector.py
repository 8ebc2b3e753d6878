"""Lesson 15: the left-out errors and the budget of any calibration file."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as w
import numpy as np

from sensorlab import plots
from sensorlab.assessment import Assessment, assess
from sensorlab.assessment.budget import directions, reference_term, two_digits
from sensorlab.assessment.suspects import find_suspects
from sensorlab.plots.budget import RING, reference_axis
from sensorlab.plots.sensor import SWEEPS
from sensorlab.readers import read_calibration
from sensorlab.resources import shipped
from sensorlab.widgets.controls import menu, slider, switch
from sensorlab.widgets.panel import Panel

_OPTIONS = "reference|output|reading|temperature|direction|sheet|decimal"


class Inspector(Panel):
    """A reference uncertainty of 0 on the slider stands for one that is not known."""

    alt = "A calibration's errors at left-out temperatures, and the five terms of its budget."
    size = (8.8, 3.3)
    slow = frozenset({"file", "upload", "columns", "model", "suspects"})

    def __init__(self, path: str | Path | None, columns: str) -> None:
        self._files: dict[str, Any] = {
            "simulated bench": shipped("data") / "simulated_bench.csv",
            "Li's Table 1": shipped("data") / "li2016_table1.csv",
        }
        if path is not None:
            self._files = {Path(path).name: path} | self._files
        self._columns = {Path(path).name: columns} if path is not None else {}  # the user's files
        self._results: dict[tuple, Assessment] = {}
        self._shown: Assessment | None = None
        example = "only if asked, as in: reference=Druck; output=U1"
        super().__init__(
            file=menu("File", list(self._files)),
            upload=w.FileUpload(accept=".csv,.tsv,.txt,.dat,.xlsx"),
            columns=w.Text(
                columns,
                description="Columns",
                placeholder=example,
                continuous_update=False,
                layout={"width": "440px"},
            ),
            model=menu("Model", ["recommended", "physics", "polynomial"]),
            suspects=switch("Drop suspect points"),
            reference=slider(
                "Certificate, k = 2 (% FS)",
                0.02,
                0.0,
                0.2,
                0.005,
                readout_format=".3f",
                layout={"width": "400px"},
            ),
        )

    @property
    def result(self) -> Assessment:
        """The assessment on show. A file that cannot be read raises its error."""
        if self._shown is None:
            raise ValueError(self._problem)
        return self._shown

    def build(self) -> None:
        self.left, self.right = self.figure.subplots(1, 2)
        self.figure.set_layout_engine("none")  # fixed margins leave room for any file's labels
        self.left.set_position((0.09, 0.15, 0.46, 0.76))
        self.right.set_position((0.68, 0.15, 0.3, 0.76))
        self.left.locator_params("x", nbins=5)
        self.left.axhline(0, color=plots.GREY, lw=0.8)
        self.dots = {s: self.left.plot([], [], ls="", alpha=0.7, **SWEEPS[s])[0] for s in SWEEPS}
        (self.rings,) = self.left.plot([], [], ms=13, **RING)
        self.key = self.left.legend(
            ncols=2, loc="lower right", bbox_to_anchor=(1, 0.97), handletextpad=0
        )
        names = ["reference", "ADC step", "repeatability", "hysteresis", "model"]
        self.bars = self.right.barh(names, 1, 0.6, color=plots.GREY, animated=True)
        self.values = [
            self.right.text(0, i, "", va="center", animated=True, parse_math=False)
            for i in range(5)
        ]
        self.right.set(xlim=(0, 0.1), xlabel="Standard uncertainty (% of full scale)")
        self.right.invert_yaxis()

    def update(self, changed: set[str]) -> str:
        if "upload" in changed and self["upload"]:
            self._receive(self["upload"][-1])
        if changed & {"file", "upload"}:  # only the simulated file's certificate is known
            self.controls["reference"].value = 0.02 * (self["file"] == "simulated bench")
            if "columns" not in changed:
                self.controls["columns"].value = self._columns.get(self["file"], "")
        if self["file"] in self._columns:
            self._columns[self["file"]] = self["columns"]
        if changed & self.slow:
            try:
                self._shown, self._problem = self._assess(), ""
            except (ValueError, OSError) as error:
                self._shown, self._problem = None, str(error)
            self._draw_errors()
        if self._shown is None:
            return self._problem
        run, budget = self._shown.run, self._shown.budget
        given = reference_term(self["reference"] / 100 * run.full_scale or None)
        budget = replace(budget, terms=(given, *budget.terms[1:]))
        self._shown = replace(self._shown, budget=budget)
        largest = max(budget.terms, key=lambda term: term.value or 0)
        for bar, text, term in zip(self.bars, self.values, budget.terms, strict=True):
            colour = plots.MARK if term is largest else plots.GREY
            bar.set(width=100 * (term.value or 0) / run.full_scale, color=colour)
            value = "unknown" if term.value is None else f"{two_digits(term.value)} {run.unit}"
            text.set(x=bar.get_width(), text=f" {value}")
        about = f"{len(run)} points in {len(run.soaks)} soaks; {self._shown.model.method} model."
        total = f"{'≥' if budget.missing else '='} {two_digits(budget.expanded)} {run.unit}"
        return f"{about} Expanded uncertainty {total}. Largest term: {largest.name}."

    def _receive(self, upload: Any) -> None:
        """Show an upload. It inherits the Columns box only if that belongs to no other file."""
        name, self._results = upload["name"], {}
        self._columns.setdefault(name, "" if self["file"] in self._columns else self["columns"])
        self._files[name] = file = io.BytesIO(upload["content"])
        file.name = name
        self.controls["file"].options = list(self._files)
        self.controls["file"].value = name

    def _assess(self) -> Assessment:
        columns = self._columns.get(self["file"], "")
        key = (self["file"], columns, self["model"], self["suspects"])
        if key not in self._results:
            if isinstance(file := self._files[self["file"]], io.BytesIO):
                file.seek(0)
            run = read_calibration(file, **_named(columns))
            if self["suspects"]:
                dropped = [suspect.index for suspect in find_suspects(run)]
                run = run[np.array([i not in dropped for i in range(len(run))])]
            method = None if self["model"] == "recommended" else self["model"]
            self._results[key] = assess(run, method)
        return self._results[key]

    def _draw_errors(self) -> None:
        for ax in (self.left, self.right):
            ax.set_visible(self._shown is not None)
        if (result := self._shown) is None:
            return
        run = result.run
        errors = result.left_out.get(result.model.method, result.residuals)
        errors = 100 * errors / run.full_scale
        way = directions(run)
        for sign, dots in self.dots.items():
            dots.set_data(run.y[way == sign], errors[way == sign])
        points = [suspect.index for suspect in result.suspects if suspect.index is not None]
        self.rings.set_data(run.y[points], errors[points])
        self.key.set_visible(run.direction is not None)
        kind = "Left-out errors" if result.left_out else "Training errors"
        self.left.set_title(kind + " (simulated)" * run.source.startswith("simulated"))
        reference_axis(self.left.xaxis, run)
        self.left.set_ylabel("Error (% of full scale)")
        self.left.relim()
        self.left.autoscale_view()
        largest = max(term.value or 0 for term in result.budget.terms) / run.full_scale
        self.right.set_xlim(0, 1.35 * max(0.1, 100 * largest))  # with room for the values


def _named(text: str) -> dict[str, str]:
    """The arguments of ``read_calibration`` in text such as "reference=Druck; output=U1"."""
    pairs = [re.fullmatch(rf"\s*({_OPTIONS})\s*=(.+)", p) for p in text.split(";") if p.strip()]
    if not all(pairs):
        raise ValueError(f"Write Columns as role=heading; role=heading. The roles: {_OPTIONS}.")
    return {pair[1]: pair[2].strip(" \"'") for pair in pairs if pair}


def calibration_inspector(path: str | Path | None = None, columns: str = "") -> Inspector:
    """Inspect the simulated bench file, Table 1, the file at ``path`` or one that is uploaded."""
    return Inspector(path, columns)
