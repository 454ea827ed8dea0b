"""`run --dry-run`: the calls, tokens and cost that a run would take."""

from typing import Any

from weaklink.analysis.summary import Forecast, Problem, Range
from weaklink.api.plan import Plan
from weaklink.engine.attachments import Attachments
from weaklink.engine.forecast import Forecaster, Needs
from weaklink.engine.session import Session
from weaklink.records import Row, Run
from weaklink.settings import Model, StrPath
from weaklink.store import Store
from weaklink.suites import Suite, load_suite


def dry_run(
    suite: StrPath | Suite, model: str | Model, *, store: StrPath | None = None, **options: Any
) -> Forecast:
    """What `run` would take with the same arguments. Nothing is sent, fetched or stored."""
    plan = Plan(load_suite(suite, data=options.get("data")), Model.of(model), **options)
    with Store.open(store) as opened:
        work, earlier = plan.work(opened), plan.identity.find(opened)
        run = earlier or Run(0, "", "", "", "", {}, {"salts": plan.identity.salts}, "", "")
        session = Session(opened, run.account, plan.budget)
        answerer, grader = work.steps(run, session)
        assert answerer
        session.require_prices()
        files = Attachments(opened, run, plan.suite, work.access)
        forecaster = Forecaster(answerer, grader, files, work.access.max_turns)
        rows = _rows(plan, opened, earlier)
        for row in rows:
            forecaster.add(row)

    answers, verdicts = forecaster.answers, forecaster.verdicts
    usage = {"answer": _range(answers)} | ({"judge": _range(verdicts)} if verdicts else {})
    costs = [part.cost_usd for part in usage.values() if part.cost_usd]
    return Forecast(
        suite=plan.suite.name,
        model=plan.model.name,
        rows=len(rows),
        distinct=len({row.item.key for row in rows}),
        skipped=forecaster.skipped.total(),
        problems=[
            *(Problem("skipped", n, why) for why, n in forecaster.skipped.most_common()),
            *(Problem("request_failed", n, why) for why, n in forecaster.failing.most_common()),
        ],
        calls={
            "answer": answers.calls[0],
            "judge": verdicts.calls[1] if verdicts else 0,
            "cached": answers.cached + (verdicts.cached if verdicts else 0),
        },
        usage=usage,
        cost_usd=list(map(sum, zip(*costs, strict=True))) if len(costs) == len(usage) else None,
    )


def _rows(plan: Plan, store: Store, earlier: Run | None) -> list[Row]:
    rows = store.rows(earlier, None, plan.suite.items) if earlier else []
    if earlier and plan.asking.max_tokens > earlier.details["max_tokens"]:
        for row in rows:
            row.answer = None if row.answer and row.answer.cut_off else row.answer
    rows += plan.rows()[len(rows) :]
    while more := plan.next_rows(rows):  # as an average model would be asked
        rows += more
    return rows


def _range(needs: Needs) -> Range:
    caller = needs.caller
    cost = needs.cost_usd if caller.price else None
    return Range(caller.model.name, needs.calls, needs.input_tokens, needs.output_tokens, cost)
