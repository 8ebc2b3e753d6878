"""The checks of 01_drifting_sensor. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np


def check_two_point(two_point):
    """The fraction is `(u - u_low) / (u_high - u_low)`. When it is 0 the pressure is -40,000 Pa,
    and when it is 1 the pressure is 80,000 Pa higher."""
    got = [two_point(u, 200_000.0, 700_000.0) for u in (150_000.0, 325_000.0, 700_000.0)]
    require(got[0] is not None, "Your function gives nothing back. Is a `return` missing?")
    require(not isinstance(got[0], tuple), "A comma splits a number in two. Write 40000 or 40_000.")
    want = np.array([-48_000, -20_000, 40_000])
    mistakes = {
        "Your pressures start from 0 Pa, but the range starts at -40,000 Pa.": want + 40_000,
        "That is in kPa. Give the pressure in Pa.": want / 1000,
        "That is the fraction of the range. Now turn it into a pressure.": [-0.1, 0.25, 1],
        "Your pressure stops at -40,000 Pa. Let the line carry on.": want.clip(-40_000),
        "The fraction is measured from u_low, so subtract u_low from u.": want + 32_000,
        "The range is 80,000 Pa wide, not 40,000.": want / 2 - 20_000,
    }
    tried = "The check used u_low = 200000, u_high = 700000 and u = 150000, 325000, 700000."
    expect(got, want, mistakes, otherwise=tried)


def check_worst_drift(worst_drift):
    """`table - room` subtracts `room` from every row. Take the absolute value before
    the maximum. The span is the last entry of `room` minus its first."""
    table = np.array([[70.0, 290, 520], [100, 300, 500], [112, 305, 490], [118, 308, 484]])
    mistakes = {
        "That is in per cent. Return the fraction.": 7.5,
        "The largest drift may be negative. Take absolute values first.": 20 / 400,
        "That is in counts. Divide by the span.": 30,
        "Divide by the span of the row `room`, not of the whole table.": 30 / 450,
        "Divide by the span, not by the largest output.": 30 / 500,
        "Divide by the span, not by each output.": 30 / 100,
        "The outputs are in counts, so divide by the span, not by 80,000 Pa.": 30 / 80_000,
    }
    got = worst_drift(table, table[1].copy())
    require(np.size(got) == 1, "Return one number: `.max()` gives the largest of a whole table.")
    expect(got, 30 / 400, mistakes, otherwise="The check used a small table of its own.")


def check_nonlinearity(nonlinearity):
    """This is Exercise 1 backwards. Find what fraction of the way along the range each pressure
    lies. The chord there is `output[0]` plus that fraction of the span."""
    pressure = np.array([-10.0, -6, 0, 2, 10])
    output = np.array([100.0, 143, 192, 215, 300])
    off_best_line = output - np.polyval(np.polyfit(pressure, output, 1), pressure)
    mistakes = {
        "The curve may sag below its chord. Take absolute values first.": 3 / 200,
        "That is in counts. Divide by the span.": 8,
        "That is in per cent. Return the fraction.": 4,
        "The distance is in counts, so divide by the span, not by the pressure range.": 8 / 20,
        "Your chord assumes evenly spaced pressures.": 35 / 200,
        "Use the line through the two end points, not the best-fitting line.": (
            np.abs(off_best_line).max() / 200
        ),
    }
    tried = "The check used the pressures -10, -6, 0, 2 and 10."
    expect(nonlinearity(pressure, output), 8 / 200, mistakes, otherwise=tried)
