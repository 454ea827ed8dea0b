"""The charts of agreement, correlate and mix."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import altair as alt

from weaklink.analysis.built import Points, TopicMap
from weaklink.records import Json
from weaklink.render.charts.theme import MUTED, STRONG, WEAK, plain
from weaklink.render.numbers import counted, number, span

if TYPE_CHECKING:  # these two import scipy, which mix has no use for here
    from weaklink.analysis.agreement import Agreement
    from weaklink.analysis.leaderboard import Benchmark, Correlation

SIDE = 340
MOST_POINTS = 2000


def agreement_chart(agreement: "Agreement") -> alt.LayerChart:
    """A circle for each pair of ratings, with an area that follows how often it was given."""
    fit = agreement.overall
    ratings = [rating for cell in agreement.points for rating in (cell.human, cell.judge)]
    low, high = min(ratings), max(ratings)
    margin = (high - low) / 12 or 0.5
    scale = {"domain": [low - margin, high + margin], "nice": False, "zero": False}
    x = alt.X("human:Q", title="Mean human rating", scale=scale)
    y = alt.Y("judge:Q", title="Judge's rating", scale=scale)
    equal = alt.Chart({"values": [{"human": end, "judge": end} for end in (low, high)]})
    circles = alt.Chart({"values": [vars(cell) for cell in agreement.points]})
    legend = {"orient": "right", "title": "Responses", "format": "d", "tickMinStep": 1}
    return alt.LayerChart(
        layer=[
            equal.mark_line(color=MUTED, strokeDash=[4, 3], strokeWidth=1).encode(x=x, y=y),
            circles.mark_point(color=STRONG, opacity=0.6).encode(
                x=x, y=y, size=alt.Size("count:Q", scale={"range": [0, 700]}, legend=legend)
            ),
        ],
        title=_title(
            "The judge against people",
            f"Pearson {number(fit.pearson, 2)}, Spearman {number(fit.spearman, 2)}, on "
            f"{counted(fit.n, 'response')}",
            "On the dashed line they agree",
        ),
        width=SIDE,
        height=SIDE,
    )


def correlation_chart(correlation: "Correlation") -> alt.ConcatChart:
    """A panel for each benchmark that has a correlation, the closest first."""
    measured = [entry for entry in correlation.benchmarks.items() if entry[1].line]
    measured.sort(key=lambda entry: -(entry[1].spearman or 0))
    panels = [_benchmark_chart(name, found, correlation.against) for name, found in measured]
    return alt.ConcatChart(concat=panels, columns=3)


def _benchmark_chart(name: str, found: "Benchmark", against: str) -> alt.LayerChart:
    line = found.line
    assert line is not None
    x = alt.X("score:Q", title=plain(name), scale={"zero": False, "padding": 12})
    y = alt.Y("reference:Q", title=plain(against), scale={"zero": False, "padding": 12})
    points = [{**vars(point), "model": plain(point.model)} for point in found.points]
    scores = [point.score for point in found.points]
    ends = [
        {"score": score, "reference": line.intercept + line.slope * score}
        for score in (min(scores), max(scores))
    ]
    few = " (few)" if found.few_models else ""
    return alt.LayerChart(
        layer=[
            alt.Chart({"values": ends}).mark_line(color=WEAK, strokeWidth=2).encode(x=x, y=y),
            alt.Chart({"values": points})
            .mark_point(color=STRONG, size=55, opacity=0.8)
            .encode(x=x, y=y, description="model:N"),
        ],
        title=_title(
            name,
            f"Spearman {number(found.spearman, 2)} ({span(found.interval, 2)}) on "
            f"{counted(found.models, 'model')}{few}",
        ),
        width=SIDE,
        height=SIDE * 3 // 4,
    )


def topic_chart(topics: TopicMap, method: str, distance: float | None) -> alt.LayerChart:
    """The queries and the chosen items, on the two directions in which the queries differ most."""
    kinds = ["Queries", "Chosen items"]
    points = [*_points(topics.queries, kinds[0]), *_points(topics.mixtures[method], kinds[1])]
    repeated = any(point["copies"] > 1 for point in points)
    dots = alt.Chart({"values": points}).mark_point(opacity=0.55, aria=False)
    return alt.LayerChart(
        layer=[
            dots.encode(
                x=alt.X("x:Q", axis=None),
                y=alt.Y("y:Q", axis=None),
                size=alt.Size("copies:Q", scale={"range": [24, 160], "zero": False}, legend=None),
                color=alt.Color("kind:N", scale={"domain": kinds, "range": [STRONG, WEAK]}),
                shape=alt.Shape("kind:N", scale={"domain": kinds, "range": ["circle", "cross"]}),
            )
        ],
        title=_title(
            "Queries and the items chosen for them",
            f"Like topics lie close together. Topic distance: {number(distance, 2)}",
            *(["A larger mark stands for more copies"] if repeated else []),
        ),
        width=SIDE * 3 // 2,
        height=SIDE * 5 // 4,
    )


def _points(points: Points, kind: str) -> Sequence[Json]:
    spread = points[:: 1 + (len(points) - 1) // MOST_POINTS].astype(float).round(4).tolist()
    copies = Counter(map(tuple, spread))
    return [{"x": x, "y": y, "copies": count, "kind": kind} for (x, y), count in copies.items()]


def _title(text: str, *subtitle: str) -> alt.Title:
    return alt.Title(plain(text), subtitle=list(subtitle))
