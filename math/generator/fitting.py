"""Fits a polynomial whose coefficients are numbers of a format.

Least squares at Chebyshev's nodes come within a small factor of the minimax polynomial. The coefficients are rounded
from the lowest up, and the higher ones make up for each rounding.
"""
from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp

from formats import Format, Real

NODES = 96  # even, so that none lies in the middle, where a target may be 0 / 0
MOST_TERMS = 32


@dataclass(frozen=True)
class Problem:
    formula: str
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real]  # turns an error of the polynomial into a relative error of the function
    start: float
    end: float
    bits: float  # the weighted error has to be below 2^-bits


def solve(gram: list[list[Real]], right: list[Real], form: Format) -> list[Real]:
    """Eliminates the highest unknowns first, so that each row gives one coefficient from the rounded ones below it."""
    for last in reversed(range(len(right))):
        for row in range(last):
            factor = gram[row][last] / gram[last][last]
            right[row] -= factor * right[last]
            for column in range(row + 1):
                gram[row][column] -= factor * gram[column][last]
                gram[column][row] = gram[row][column]
    found: list[Real] = []
    for row, value in enumerate(right):
        found.append(form.rounded((value - mp.fdot(gram[row][:row], found)) / gram[row][row]))
    return found


def fit(problem: Problem, form: Format) -> list[Real]:
    """The coefficients, lowest first, of the shortest polynomial that is good enough at the nodes."""
    middle, radius = mp.mpf(problem.start + problem.end) / 2, mp.mpf(problem.end - problem.start) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * NODES)) for i in range(NODES)]
    weights = [abs(problem.weight(x)) for x in nodes]
    wanted = [weight * problem.target(x) for weight, x in zip(weights, nodes)]
    columns = [weights]
    moments: list[Real] = []
    right: list[Real] = []
    for terms in range(1, MOST_TERMS + 1):
        moments += [mp.fdot(column, columns[-1]) for column in columns[-2:]]
        right.append(mp.fdot(columns[-1], wanted))
        found = solve([moments[row:row + terms] for row in range(terms)], right.copy(), form)
        if all(abs(mp.fdot(row, found) - value) < 2**-problem.bits for row, value in zip(zip(*columns), wanted)):
            return found
        columns.append([value * x for value, x in zip(columns[-1], nodes)])
    raise ValueError(f"no {form.name} polynomial fits {problem.formula}")
