import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import pairwise

from sensorlab.kernels import RBF, Hybrid, Linear, Pairs, Polynomial

rng = np.random.default_rng(0)
A, B = rng.normal(size=(7, 3)), rng.normal(size=(5, 3))
rbf = pairwise.rbf_kernel(A, B, gamma=1 / (2 * 0.7**2))
poly = pairwise.polynomial_kernel(A, B, degree=4, gamma=1, coef0=0.3)
linear = pairwise.linear_kernel(A, B)


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (Linear(), linear),
        (RBF(0.7), rbf),
        (Polynomial(4, 0.3), poly),
        (Hybrid(0.7, 4, 0.3, 0.2), 0.2 * poly + 0.8 * rbf),
        (RBF(0.7) + Linear(), rbf + linear),
        (RBF(0.7) * Polynomial(4, 0.3), rbf * poly),
        (1 + np.float64(2.5) * Linear(), 1 + 2.5 * linear),
    ],
)
def test_agrees_with_scikit_learn(kernel, expected):
    np.testing.assert_allclose(kernel(A, B), expected, rtol=1e-12)


@given(st.floats(0.01, 50), st.integers(1, 5), st.floats(0, 200), st.floats(0, 1))
def test_hybrid_meets_mercers_condition(sigma, degree, offset, weight):
    eigenvalues = np.linalg.eigvalsh(Hybrid(sigma, degree, offset, weight)(A))
    assert eigenvalues[0] >= -1e-12 * eigenvalues[-1]


@pytest.mark.parametrize(("base", "dtype"), [(10**6, "i4"), (10**9, "i4"), (32_000, "i2")])
def test_raw_counts_neither_cancel_nor_overflow(base, dtype):
    X = np.array([[base], [base + 3]], dtype=dtype)
    assert RBF(3.0)(X)[0, 1] == pytest.approx(np.exp(-0.5), rel=1e-14)
    assert Polynomial(2, 0)(X)[0, 1] == pytest.approx((base * (base + 3)) ** 2, rel=1e-14)


@pytest.mark.parametrize("clusters", [1, 2, 40, 120])
def test_long_rows_of_raw_counts_keep_their_distances(clusters):
    draw = np.random.default_rng(clusters).integers
    counts = np.resize(draw(10**9, 10**9 + 10**8, (clusters, 60)), (120, 60)) + draw(
        0, 4, (120, 60)
    )
    exact = ((counts[:, None] - counts[:90]) ** 2).sum(axis=2)
    np.testing.assert_allclose(Pairs(counts, counts[:90]).squared_distance, exact, rtol=1e-10)


@pytest.mark.parametrize(
    ("kernel", "reason"),
    [
        (Polynomial(degree=2.5), "whole number"),
        (Polynomial(offset=-1), "Mercer"),
        (RBF(0), "width"),
        (RBF(np.nan), "width"),
        (Hybrid(sigma=-1), "width"),
        (Hybrid(weight=1.5), "between 0 and 1"),
        (-1 * RBF(), "Mercer"),
    ],
)
def test_bad_parameters_are_refused_with_the_reason(kernel, reason):
    with pytest.raises(ValueError, match=reason):
        kernel(A)


def test_a_flat_array_is_refused():
    with pytest.raises(ValueError, match="one point a row"):
        RBF()(np.arange(3))
