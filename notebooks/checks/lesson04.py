"""The checks of 04_lssvm_kkt. Built from its source: edit that instead."""

from sensorlab.course.checks import expect, require  # noqa: F401, RUF100


import numpy as np


def check_on_paper(answer):
    """The derivatives of the Lagrangian give $w_1 - \\alpha = 0$ and $4w_2 - \\alpha = 0$. Write
    both weights in terms of $\\alpha$, and put them into the constraint."""
    require(np.shape(answer) == (3,), "Give three numbers in brackets: (w1, w2, alpha).")
    mistakes = {
        "The point is right. Subtract the constraint's term, and α changes sign.": [4, 1, -4],
        "You lost the 4: the cost's derivative with respect to w2 is 4 w2.": [2.5, 2.5, 2.5],
        "The point is right, but α is doubled. The ½ cancels the 2 from each square.": [4, 1, 8],
        "The weights are swapped. The expensive one, w2, should be the smaller.": [1, 4, 4],
    }
    require(abs(answer[0] + answer[1] - 5) < 1e-6, "Your point is not on the line w1 + w2 = 5.")
    expect(answer, [4, 1, 4], mistakes)


def check_bordered(bordered):
    """The matrix has `len(K) + 1` rows. `M[0, 0]` is its corner, and `M[1:, 1:]` is where
    $A$ goes."""
    K, C = np.array([[2.0, 1, 0], [1, 3, -1], [0, -1, 5]]), 4.0

    def around(A, corner=0):
        return np.block([[corner, np.ones(3)], [np.ones((3, 1)), A]])

    A, given = K + np.eye(3) / C, K.copy()
    mistakes = {
        "Your matrix is n × n, but there are n + 1 unknowns. Which one is not an α?": A,
        "The top row is Σα = 0, which has no b in it. What goes in the corner?": around(A, 1),
        "Condition (c) gives e = α / C, so the diagonal gains 1/C, not C.": (
            around(K + C * np.eye(3))
        ),
        "You added 1/C to every entry. It belongs on the diagonal only.": around(K + 1 / C),
        "The residuals are missing: add I/C to K.": around(K),
        "The corner must stay 0: only K gains 1/C on its diagonal.": around(A, 1 / C),
    }
    expect(bordered(given, C), around(A), mistakes)
    require((given == K).all(), "The matrix is right, but you changed the caller's K. Avoid `+=`.")


from sensorlab import LSSVM
from sensorlab.kernels import Linear


def check_solve_dual(solve_dual):
    """Solve with $A$ twice, once for `y` and once for `np.ones(len(y))`. The bias is the sum of the
    first result divided by the sum of the second."""
    rng = np.random.default_rng(4)
    Phi, y, C = rng.normal(1, 1, (6, 8)), rng.normal(5, 1, 6), 3.0
    K, model = Phi @ Phi.T, LSSVM(Linear(), C).fit(Phi, y)
    answer = solve_dual(K.copy(), y.copy(), C)
    require(isinstance(answer, tuple | list) and len(answer) == 2, "Return two things: b, alpha.")
    b, alpha = answer
    require(np.size(b) == 1, "Return the bias first, and then the multipliers.")
    mistakes = {
        "The bias is not the plain mean of y here: Eq 13 weights it by A⁻¹.": y.mean(),
        "A is K + I/C. You used K + C·I.": LSSVM(Linear(), 1 / C).fit(Phi, y).intercept_,
        "Add 1/C to the diagonal of K, and only there: use np.eye.": (
            np.linalg.solve(K, y).sum() / np.linalg.inv(K).sum()
        ),
    }
    expect(np.squeeze(b), model.intercept_, mistakes, otherwise="That is the bias.")
    no_bias = np.linalg.solve(K + np.eye(6) / C, y)
    mistakes = {"Your multipliers do not sum to zero. Take b from y before solving.": no_bias}
    where = "The bias is right; check the multipliers."
    expect(np.ravel(alpha), model.dual_coef_, mistakes, otherwise=where)


def check_predict_dual(predict_dual):
    """Each row of `K_new` is multiplied by `alpha` and summed, which is one matrix product."""
    K_new, alpha = np.array([[1.0, 2, 4], [0, -1, 3]]), np.array([2.0, -3, 1])
    mistakes = {
        "The bias is missing.": [0, 6],
        "`*` multiplies entry by entry. Sum over the training points too.": K_new * alpha + 10,
        "Add the bias once, outside the sum.": [30, 36],
    }
    got = predict_dual(K_new, 10.0, alpha)
    sizes = "The check used 2 new points and 3 training points."
    expect(np.ravel(got) if np.size(got) == 2 else got, [10, 16], mistakes, otherwise=sizes)
