"""The one place that calls the glmm library.

It holds Python's lock while it fits, which would freeze the window, so it can also run as a program
of its own. That is why this module imports so little.
"""

import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from puzzlebox.models.base.children import NO_WINDOW, child_command

# (the columns, an R formula, the number of trials in each row if the model is binomial)
Problem = tuple[Mapping[str, Any], str, np.ndarray | None]
# (the fixed effects, their covariance, whether a variance is zero, the SD of all the random effects
# together), or None if the fit failed
Solution = tuple[np.ndarray, np.ndarray, bool, float] | None


def solve(problem: Problem) -> Solution:
    import glmm

    columns, formula, trials = problem
    family = "gaussian" if trials is None else "binomial"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the fit itself says what they would
        try:
            fit = glmm.fit(
                columns, formula, family, weights=trials, anova_test="Wald", satterthwaite=False
            )
        except ValueError:
            return None
    estimates, covariance = np.asarray(fit.beta, float), np.asarray(fit.vcov, float)
    if not (fit.converged and np.isfinite(estimates).all() and np.isfinite(covariance).all()):
        return None
    return estimates, covariance, bool(fit.singular), float(np.sqrt(np.sum(fit.tau2)))


def solve_elsewhere(
    problems: Sequence[Problem], while_waiting: Callable[[], object]
) -> list[Solution]:
    """In a child process, which is ended if `while_waiting` raises."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(child_command(__name__), creationflags=NO_WINDOW, **pipes) as child:
        try:
            assert child.stdin
            pickle.dump(list(problems), child.stdin)
            child.stdin.flush()
            while True:
                try:
                    written, _ = child.communicate(timeout=0.05)
                    break
                except subprocess.TimeoutExpired:
                    while_waiting()
        finally:
            child.kill()
    return list(pickle.loads(written)) if written else [None] * len(problems)


if __name__ == "__main__":
    pickle.dump([solve(problem) for problem in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
