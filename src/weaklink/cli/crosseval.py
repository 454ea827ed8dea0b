"""`weaklink crosseval ...`: the flags and files of CrossEval's original scripts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from weaklink.cli.common import Common, command
from weaklink.cli.options import (
    AccessOptions,
    Budget,
    Data,
    JudgeOptions,
    ModelOptions,
    PaceOptions,
)
from weaklink.cli.runs import finish
from weaklink.errors import Stopped, WeaklinkError, unknown_name

app = typer.Typer(help="The flags and files of CrossEval's original scripts.", no_args_is_help=True)

PROVIDERS = {"gpt": "openai", "claude": "anthropic", "gemini": "google", "reka": "reka"}
PAPERS_MODELS = {"gpt": "gpt-4o-2024-05-13", "claude": "claude-3-5-sonnet-20240620"}

Response = Annotated[str, Option(metavar="COLUMN", help="The column that holds the responses.")]
SavePath = Annotated[
    Path, Option("--save_path", metavar="FILE", help="The CSV file to resume from and write.")
]
Fresh = Annotated[
    bool, Option("--fresh", help="For rows that the file lacks, use no reply from the store.")
]


@command(app, "generate")
def generate(
    *,
    save_path: SavePath,
    model: Annotated[
        str, Option(metavar="gpt|claude|gemini|reka", help="Or any provider, such as vllm.")
    ] = "gpt",
    model_version: Annotated[
        str, Option("--model_version", metavar="NAME", help="The provider's name for the model.")
    ],
    enable_code_interpreter: Annotated[
        bool, Option("--enable_code_interpreter", help="Answer the `Tool Use & ...` prompts too.")
    ] = False,
    data: Data = None,
    budget: Budget = None,
    fresh: Fresh = False,
    calling: ModelOptions,
    pace: PaceOptions,
    access: AccessOptions,
    common: Common,
) -> None:
    """Answer the prompts, into the column <model_version>_response."""
    from weaklink.api.crosseval_generate import generate

    summary = generate(
        save_path=save_path,
        model=calling.model(f"{PROVIDERS.get(model, model)}/{model_version}", pace),
        data=data,
        enable_code_interpreter=enable_code_interpreter,
        access=access.access(),
        budget=budget,
        fresh=fresh,
        seed=common.seed,
        store=common.store,
    )
    finish(summary, common)


@command(app, "evaluate")
def evaluate(
    *,
    response: Response,
    response_file: Annotated[
        Path, Option("--response_file", metavar="FILE", help="A file that `generate` wrote.")
    ],
    save_path: SavePath,
    evaluator: Annotated[
        str,
        Option(metavar="gpt|claude", help="The judge's provider, if --judge does not name one."),
    ] = "gpt",
    enable_code_interpreter: Annotated[
        bool, Option("--enable_code_interpreter", help="No effect: the judge runs no code.")
    ] = False,
    data: Data = None,
    budget: Budget = None,
    fresh: Fresh = False,
    judging: JudgeOptions,
    pace: PaceOptions,
    access: AccessOptions,
    common: Common,
) -> None:
    """Rate responses, into the columns <COLUMN>_rating and <COLUMN>_explanation."""
    from weaklink.api.crosseval_evaluate import evaluate

    if evaluator not in PAPERS_MODELS:
        raise unknown_name("evaluator", evaluator, PAPERS_MODELS)
    name = judging.judge or PAPERS_MODELS[evaluator]
    name = name if "/" in name else f"{PROVIDERS[evaluator]}/{name}"
    with _suggesting("--judge", if_using=None if judging.judge else name):
        summary = evaluate(
            response=response,
            response_file=response_file,
            save_path=save_path,
            data=data,
            **replace(judging, judge=name).arguments(pace),
            access=access.access(),
            budget=budget,
            fresh=fresh,
            seed=common.seed,
            store=common.store,
        )
        finish(summary, common)


@command(app, "correlate")
def correlate(
    *,
    correlation_file: Annotated[
        Path,
        Option("--correlation_file", metavar="FILE", help="Has response_i_llm_rating columns."),
    ],
    common: Common,
) -> None:
    """Correlate a judge's ratings of the references with the humans'."""
    from weaklink.api.agreement import agreement
    from weaklink.render.agreement import print_agreement

    common.show(agreement(correlation_file, seed=common.seed), print_agreement)


@command(app, "principles")
def principles(
    *,
    response: Response,
    score_file: Annotated[
        Path, Option("--score_file", metavar="FILE", help="A file that `evaluate` wrote.")
    ],
    capability: Annotated[str, Option(metavar="NAME", help="The capability to lift.")],
    save_path: Annotated[Path, Option("--save_path", metavar="FILE", help="The text to write.")],
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="Who writes them. Default: the paper's GPT-4o."),
    ] = None,
    budget: Budget = None,
    calling: ModelOptions,
    pace: PaceOptions,
    common: Common,
) -> None:
    """Write principles for a system prompt, from one capability's rated answers."""
    from weaklink.api.crosseval_evaluate import principles
    from weaklink.render.improvement import print_improvement

    name = model or f"openai/{PAPERS_MODELS['gpt']}"
    with _suggesting("--model", if_using=None if model else name):
        written = principles(
            response=response,
            score_file=score_file,
            capability=capability,
            save_path=save_path,
            model=calling.model(name, pace),
            budget=budget,
            seed=common.seed,
            store=common.store,
        )
    common.show(written, print_improvement)


@contextmanager
def _suggesting(option: str, *, if_using: str | None) -> Iterator[None]:
    """Add the way out to an error about the paper's model, which the user did not choose."""
    try:
        yield
    except WeaklinkError as error:
        if if_using is None or if_using not in str(error):
            raise
        kind = Stopped if isinstance(error, Stopped) else WeaklinkError
        raise kind(
            f"{error} That is the paper's model, which may no longer be served: name another with "
            f"{option} MODEL."
        ) from error
