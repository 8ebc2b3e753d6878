"""The checks of 10_fair_race. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np
from scipy import stats


def check_paired_test(paired_test):
    """Build `signs` as in the cell above, with `repeat=len(d)`. Compare the absolute values of the
    means with that of `d.mean()`. The mean of an array of `True` and `False` is a fraction."""
    for d in [np.array([5.0, 3, -2, 7, 1, 4, -1, 6]), np.array([-8.0, -3, 2, -5, -1, -6])]:
        test = stats.permutation_test([d], np.mean, permutation_type="samples")
        p, sizes = test.pvalue, np.abs(test.null_distribution)
        mistakes = {
            "That counts one side only. A mean as far the other way counts too.": p / 2,
            "Ties count: the observed pattern is one of them.": (
                np.mean(sizes > abs(d.mean()) + 1e-9)
            ),
            "That is the number of patterns. Divide by how many there are.": p * len(sizes),
            "Every pattern passed. Take the absolute value of the observed mean too.": 1,
        }
        expect(paired_test(d), p, mistakes)


def check_interval(interval):
    """The half-width is $t^*$ times `d.std(ddof=1)`, over the square root of `len(d)`."""
    d = np.random.default_rng(10).normal(1, 2, 7)
    ends = np.array(stats.ttest_1samp(d, 0).confidence_interval())
    half = ends - d.mean()
    mistakes = {
        "That is the spread of single runs. For their mean, divide by √n.": (
            d.mean() + half * 7**0.5
        ),
        "A little narrow: pass `ddof=1` to `std`.": d.mean() + half * (6 / 7) ** 0.5,
        "Multiply the standard error by t*.": d.mean() + stats.sem(d) * np.array([-1, 1]),
        "Centre the interval on the mean of d.": half,
        "Return the lower end first.": ends[::-1],
    }
    expect(interval(d), ends, mistakes, otherwise="Is t* for n − 1, at 0.975?")


from sensorlab.optimize import landscape, race


def check_without(without):
    """Name the method that has the ingredient, and set that one switch to `False`."""
    if ... in without.values():
        raise NotImplementedError
    ground = landscape("rastrigin", 3, 0.3)

    def path(entrant):
        return race(ground, ground.bounds, {"it": entrant}, 400, 3, 10).curves["it"]

    for part, method in [("chaos", "cima"), ("annealing", "napso"), ("selection", "napso")]:
        require(part in without, f"There is no entry for {part}.")
        try:
            got = path(without[part])
        except TypeError:
            got = None
        require(got is not None, f'The switch `{part}` needs "method": "{method}" beside it.')
        require((got != path(method)).any(), f"That entrant still has its {part}.")
        require(
            (got == path({"method": method, part: False})).all(),
            f"The entrant without {part} differs from {method.upper()} in other ways too. "
            "We could not tell which change had the effect.",
        )
