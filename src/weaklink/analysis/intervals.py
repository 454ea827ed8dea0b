"""A score and its 95% interval. Plain Python, because every run ends with these."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

Z = 1.959963984540054  # a normal variable is within this many standard deviations 95% of the time

# The observed spread is weighed against this many items that are as spread out as scores can be.
CAUTION = 3


@dataclass(frozen=True)
class Estimate:
    """A mean on the 0-100 scale."""

    score: float
    interval: tuple[float, float]


def estimate(scores: Sequence[float], clusters: Sequence[Hashable]) -> Estimate:
    """The mean of scores from 0 to 1, with Wilson's interval on the effective sample size.

    Rows with the same cluster are copies or repeats of one item. They all count in the mean, but
    they are not independent evidence.
    """
    totals = cluster_totals(scores, clusters)
    mean = min(max(math.fsum(scores) / len(scores), 0.0), 1.0)
    items = effective_count(size for size, _ in totals)
    low, high = wilson(mean, items / _dispersion(totals, mean, items))
    # However alike the scores are, this share of items could be unlike any that was seen.
    unseen = Z**2 / (items + Z**2)
    low, high = min(low, mean * (1 - unseen)), max(high, mean + (1 - mean) * unseen)
    return Estimate(100 * mean, (100 * low, 100 * high))


def cluster_totals(
    scores: Iterable[float], clusters: Iterable[Hashable]
) -> list[tuple[int, float]]:
    """The number of rows and the sum of scores in each cluster."""
    totals: dict[Hashable, tuple[int, float]] = {}
    for score, cluster in zip(scores, clusters, strict=True):
        size, total = totals.get(cluster, (0, 0.0))
        totals[cluster] = size + 1, total + score
    return list(totals.values())


def effective_count(weights: Iterable[float]) -> float:
    """How many equally weighted items would carry as much evidence (Kish's formula)."""
    listed = list(weights)
    return sum(listed) ** 2 / sum(weight * weight for weight in listed)


def wilson(share: float, count: float) -> tuple[float, float]:
    centre = (share * count + Z**2 / 2) / (count + Z**2)
    half = Z * math.sqrt(share * (1 - share) * count + Z**2 / 4) / (count + Z**2)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


def _dispersion(totals: Sequence[tuple[int, float]], mean: float, items: float) -> float:
    """The items' variance, as a multiple of that of right-or-wrong items with the same mean."""
    if not 0 < mean < 1:
        return 1.0
    squares = sum((total - size * mean) ** 2 for size, total in totals)
    observed = squares / sum(size * size for size, _ in totals) / (mean * (1 - mean))
    return (items * observed + CAUTION) / (items + CAUTION)
