"""The checks of 09_annealing_and_glowworms. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np

from sensorlab.optimize import napso


def check_acceptance(acceptance):
    """Since $e^0 = 1$, you can treat every downhill change as a change of 0."""
    change = np.array([-6.0, -0.5, 0.0, 1.0, 3.0, 12.0])
    want = napso.acceptance(change, 4.0)
    mistakes = {
        "A probability cannot exceed 1. Downhill steps get exactly 1.": np.exp(-change / 4),
        "You always accept the uphill steps. Lower is better.": napso.acceptance(-change, 4.0),
        "Divide by the temperature: hotter must mean more willing.": napso.acceptance(change, 0.25),
        "Downhill steps are always taken, however long.": np.exp(-abs(change) / 4),
        "To cap a value at 1, take the minimum of it and 1.": np.maximum(np.exp(-change / 4), 1),
        "The exponent needs a minus sign: a larger loss is less likely.": 1 / want,
    }
    try:
        got = acceptance(change.copy(), 4.0)
    except ValueError as error:
        require("ambiguous" not in str(error), "`if` and `max` need one number. Try `np.maximum`.")
        raise
    require(np.asarray(got).dtype != bool, "Return the probabilities, not the decisions.")
    expect(got, want, mistakes)


def check_temperature_for(temperature_for):
    """Take the natural logarithm of both sides of probability = exp(−loss / Θ)."""
    for temperature in (12.0, 0.004):
        loss = 0.7 * temperature
        mistakes = {
            "A temperature is positive, but the logarithm of a probability is not.": -temperature,
            "Use the natural logarithm, `np.log`.": temperature * np.log(10),
            "That is 1/Θ. A larger loss needs a higher temperature.": 1 / temperature,
            "Divide by the logarithm; you have multiplied.": 0.7 * loss,
        }
        expect(temperature_for(loss, napso.acceptance(loss, temperature)), temperature, mistakes)
    return "Θ is proportional to the loss, so a new unit for J needs a new Θ. That will matter."


def check_select(select):
    """With `ranked = np.argsort(values)` and `half = len(values) // 2`, the winners are
    `ranked[:half]` and the losers are `ranked[half:]`. In the array of parents, overwrite the
    losers' entries with the winners."""
    values = np.array([52.0, 97.0, 21.0, 64.0, 33.0, 80.0, 120.0, 45.0])
    want, ranked = napso.select(values), np.argsort(values)
    got = select(values.copy())
    require(got is not None, "Your answer gives None. Is a `return` missing?")
    require(
        set(np.ravel(got)) != set(ranked[4:]), "The worse half has survived. Lower is better."
    )
    backwards = np.arange(8)
    backwards[ranked[4:]] = ranked[3::-1]
    mistakes = {
        "A fair scheme, but ours pairs the best with the best of the worse half.": backwards,
        "The losers are ranked[half:], wherever they stand in the list.": np.r_[:4, ranked[:4]],
        "Those are the parents' values. Return their indices.": values[want],
        "The right parents, in order of rank. Entry i must be for particle i.": want[ranked],
        "Every loser copies the very best. Each winner should get one copy.": np.where(
            values > 60, 2, np.arange(8)
        ),
    }
    expect(got, want, mistakes, otherwise="The best replaces the best of the worse half.")


from sensorlab.optimize.gso import attraction


def check_chances(chances):
    """Start from `glows - my_glow`. Set it to 0 for those that are dimmer or out of range. Divide
    by the sum, unless that is 0."""
    glows, distances = np.array([4.0, 1.5, 9.0, 6.0, 3.5]), np.array([0.3, 0.2, 1.4, 0.8, 0.5])

    def row(my_range):
        places = np.r_[0, distances][:, None]
        return attraction(places, np.r_[3, glows], np.full(6, my_range))[0, 1:]

    want = row(1.0)
    mistakes = {
        "One of those is out of range, however bright it is.": row(9.0),
        "Weigh a neighbour by how much brighter it is, not by its whole glow.": (
            glows * (want > 0) / 13.5
        ),
        "Probabilities add up to 1. Divide by the sum.": 4.5 * want,
        "Divide by the sum over the neighbours only.": want * 4.5 / 10.5,
        "The neighbours are right, but a brighter one is more likely.": (want > 0) / 3,
        "Give a chance for every glowworm, with 0 for those that are no neighbours.": (
            want[want > 0]
        ),
        "A dimmer glowworm is no neighbour: its chance is 0.": (glows - 3) * (distances < 1) / 3,
    }
    expect(chances(3.0, 1.0, glows.copy(), distances.copy()), want, mistakes)
    with np.errstate(invalid="ignore"):
        alone = chances(7.0, 1.0, glows.copy(), distances.copy())
    require(np.array_equal(alone, np.zeros(5)), "With no neighbour, return a zero for each.")
