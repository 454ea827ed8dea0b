"""mix, harden, stability and calibrate."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from weaklink.build import defaults
from weaklink.cli.common import Common, command
from weaklink.cli.options import Data

app = typer.Typer()

SuiteName = Annotated[str, Argument(metavar="SUITE", help="A built-in suite, or an item file.")]
Size = Annotated[int, Option(metavar="N", help="How many rows to write.")]
ItemFile = Annotated[Path, Option(metavar="FILE", help="The item file to write.")]


@dataclass(frozen=True)
class Results:
    matrix: Annotated[
        Path | None, Option(metavar="FILE", help="A table of `id` and each model's scores, 0 to 1.")
    ] = None
    run: Annotated[
        list[str] | None,
        Option("--run", metavar="RUN", help="A stored run, in place of --matrix. Repeats."),
    ] = None


@dataclass(frozen=True)
class Embedding:
    embedder: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="A Hub name, a folder or openai/NAME. Default: Xenova/all-MiniLM-L6-v2.",
        ),
    ] = None
    embedder_base_url: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible server for embeddings.")
    ] = None


@command(app, "mix")
def mix(
    *,
    queries: Annotated[
        list[Path],
        Option(metavar="FILE", help="Output of mine, a text file, a table or a chat log. Repeats."),
    ],
    pool: Annotated[
        list[str] | None,
        Option(
            metavar="SUITE",
            help="A suite, an item file, mixeval-sources or hub:OWNER/NAME[:CONFIG][@SPLIT]. "
            "Repeats. With none, the queries themselves are sampled, for a judge to rate.",
        ),
    ] = None,
    size: Size,
    out: ItemFile,
    unique: Annotated[bool, Option("--unique", help="Take no item twice.")] = False,
    baseline: Annotated[
        str | None,
        Option(
            metavar="equal|within-source",
            help="Write a baseline instead: equal counts per source, or the mixture's own counts "
            "drawn uniformly within each source.",
        ),
    ] = None,
    max_context: Annotated[
        int, Option(metavar="N", help="Length limit on an item's context, in characters.")
    ] = defaults.MAX_CONTEXT,
    poor_below: Annotated[
        float, Option(metavar="SIMILARITY", help="A match below this is reported as poor.")
    ] = defaults.POOR_BELOW,
    matches: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each query, its item and similarity.")
    ] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw a map of the queries and chosen items, as SVG or PNG."),
    ] = None,
    embedding: Embedding,
    data: Data = None,
    common: Common,
) -> None:
    """Make a suite that follows users' queries. Each --seed gives a new version."""
    from weaklink.api.mix import mix
    from weaklink.render.built import print_mixture

    mixture = mix(
        queries=queries,
        pool=pool or (),
        size=size,
        out=out,
        unique=unique,
        baseline=baseline,
        max_context=max_context,
        poor_below=poor_below,
        matches=matches,
        plot=plot,
        **vars(embedding),
        data=data,
        seed=common.seed,
    )
    common.show(mixture, print_mixture)


@command(app, "harden")
def harden(
    suite: SuiteName,
    *,
    results: Results,
    size: Size,
    out: ItemFile,
    strength: Annotated[
        float, Option(metavar="LAMBDA", help="How much hard items are favoured; 0 is not at all.")
    ] = defaults.STRENGTH,
    max_drift: Annotated[
        float, Option(metavar="SHARE", help="Limit on the total variation of the topics' shares.")
    ] = defaults.MAX_DRIFT,
    clusters: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Also keep the shares of about N clusters of embeddings. Default: up to 20, "
            "only where sources and capabilities do not divide the items.",
        ),
    ] = None,
    embedding: Embedding,
    data: Data = None,
    common: Common,
) -> None:
    """Draw a harder subset that keeps the topics and the items' ids."""
    from weaklink.api.harden import harden
    from weaklink.render.built import print_hardening

    hard = harden(
        suite,
        matrix=results.matrix,
        runs=results.run or (),
        size=size,
        out=out,
        strength=strength,
        max_drift=max_drift,
        clusters=clusters,
        **vars(embedding),
        data=data,
        seed=common.seed,
        store=common.store,
    )
    common.show(hard, print_hardening)


@command(app, "stability")
def stability(
    versions: Annotated[
        list[str], Argument(metavar="FILE...", help="Two or more item files or suites.")
    ],
    *,
    results: Results,
    data: Data = None,
    common: Common,
) -> None:
    """Measure the overlap between versions of a suite, and how far scores move across them."""
    from weaklink.api.stability import stability
    from weaklink.render.built import print_stability

    result = stability(
        *versions, matrix=results.matrix, runs=results.run or (), data=data, store=common.store
    )
    common.show(result, print_stability)


@command(app, "calibrate")
def calibrate(
    suite: SuiteName,
    *,
    results: Results,
    out: Annotated[Path, Option(metavar="BANK", help="The JSON file to write.")],
    data: Data = None,
    common: Common,
) -> None:
    """Fit item parameters to many models' results, for `run --adaptive`."""
    from weaklink.api.calibrate import calibrate
    from weaklink.render.built import print_calibration

    result = calibrate(
        suite,
        matrix=results.matrix,
        runs=results.run or (),
        out=out,
        data=data,
        seed=common.seed,
        store=common.store,
    )
    common.show(result, print_calibration)
