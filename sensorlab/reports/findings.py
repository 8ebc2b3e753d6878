"""What a study's tables show, in sentences. Every claim is computed from the tables."""

import pandas as pd

from sensorlab.studies.tables import PROPOSED, printed
from sensorlab.studies.trials import PREDICTORS

#: A reproduced mean error counts as the printed one if it is within this factor of it.
AGREEMENT = 1.25


def findings(errors: pd.DataFrame, gaps: pd.DataFrame, scores: pd.DataFrame) -> list[str]:
    """The conclusions, from ``li_table``, ``differences`` and ``jiang_table``."""
    means = errors[errors.points == "test"].set_index(["test", "method"])["mean"]
    return [_reproduced(means), _optimizers(gaps), _unseen(means), _predictors(scores)]


def scientific(value: float, digits: str = ".2e") -> str:
    """A number such as 1.77e-4."""
    return f"{value:{digits}}".replace("e-0", "e-")


def _reproduced(means: pd.Series) -> str:
    ours = [means["random", PROPOSED], means["fixed", PROPOSED]]
    theirs = [printed().loc[(table, PROPOSED), "mean"] for table in (4, 6)]
    agree = sum(1 / AGREEMENT < a / b < AGREEMENT for a, b in zip(ours, theirs, strict=True))
    verdict = ["do not reproduce", "reproduce in one of two tests", "reproduce"][agree]
    return (
        f"The errors of Li's method, {PROPOSED}, {verdict}, to within a factor of {AGREEMENT}. "
        f"It has a mean test error of {scientific(ours[0])} of full scale when trained on "
        f"a random third of the points (printed: {scientific(theirs[0])}), and of "
        f"{scientific(ours[1])} when trained on four fixed temperatures (printed: "
        f"{scientific(theirs[1])})."
    )


def _optimizers(gaps: pd.DataFrame) -> str:
    gap = gaps.set_index(["test", "method"]).loc[("random", "PSO-Hybrid-LSSVM")]
    if gap["low"] > 0:
        verdict = "beats"
    elif gap["high"] < 0:
        verdict = "loses to"
    else:
        verdict = "cannot be told apart from"
    return (
        f"Li's optimizer, CIMA, {verdict} an ordinary particle swarm that tunes the same model, "
        f"over {gap['pairs']:.0f} random {'third' if gap['pairs'] == 1 else 'thirds'} and at 95 % "
        "confidence."
    )


def _unseen(means: pd.Series) -> str:
    ours = {name: scientific(means["unseen", name]) for name in (PROPOSED, "polynomial", "physics")}
    return (
        "At a temperature left out of training, a test that the paper does not make, Li's method "
        f"has a mean error of {ours[PROPOSED]}. A polynomial has {ours['polynomial']} and our "
        f"default has {ours['physics']}, though we saw these data while designing our default."
    )


def _predictors(scores: pd.DataFrame) -> str:
    rmse = scores.pivot(index="test", columns="method", values="rmse")
    proposed, *rivals = PREDICTORS[:3]
    leads = (rmse[proposed] < 0.99 * rmse[rivals].min(axis=1)).sum()
    ratios = rmse[proposed] / rmse["AR"]
    return (
        "Jiang's figures cannot be checked, because the paper's sequences are unpublished. Its "
        f"method, {proposed}, leads the paper's other two by over 1 % on {leads or 'none'} of our "
        f"{len(rmse)} simulated sequences. Its RMSE is {ratios.min():.2g} to {ratios.max():.2g} "
        "times that of plain autoregression."
    )
