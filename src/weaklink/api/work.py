"""Carrying out one command's work on a run, and keeping the run's record true however it ends."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from weaklink.analysis.summary import Summary
from weaklink.api.identity import discard
from weaklink.api.schemes import scheme_settings, way_to
from weaklink.api.summary import summarise
from weaklink.engine.answering import Answerer, Asking
from weaklink.engine.attachments import Attachments
from weaklink.engine.flow import Flow
from weaklink.engine.judging import Grader, Scheme
from weaklink.engine.session import Session
from weaklink.engine.tool_loop import ToolLoop
from weaklink.errors import Stopped, WeaklinkError
from weaklink.progress import track
from weaklink.records import Grading, Result, Row, Run
from weaklink.settings import Access
from weaklink.store import Store
from weaklink.suites import Suite

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Work:
    store: Store
    suite: Suite | None  # None when only the stored run is at hand
    asking: Asking | None  # None when no question is to be asked
    scheme: Scheme | None  # None when no answer is to be graded
    access: Access
    budget: float | None

    async def carry_out(
        self,
        run: Run,
        *,
        total: int | None = None,
        next_rows: Callable[[Sequence[Row]], list[Row]] = lambda rows: [],
    ) -> Summary:
        """Work on the stored rows, then on what `next_rows` adds in rounds, up to `total`."""
        store, earlier = self.store, self.store.gradings(run)
        grading = self._use_grading(run, earlier)
        rows = store.rows(run, grading, self.suite.items if self.suite else None)
        stopped = None
        try:
            async with Session(store, run.account, self.budget) as session:
                flow = Flow(store, run, *self.steps(run, session), grading)
                answers_kept = {(row.item.key, row.repeat) for row in rows if row.answered}
                try:
                    await self._work(flow, session, run, rows, total or len(rows), next_rows)
                except Stopped as error:
                    stopped = str(error)
                finally:
                    run, grading = self._record(flow, run, grading)
        except WeaklinkError:
            self._undo_false_start(run, grading, rows, earlier)
            raise

        model, judge = (step and step.caller for step in (flow.answerer, flow.grader))
        calls = {
            "answer": model.calls if model else 0,
            "judge": judge.calls if judge else 0,
            "cached": (model.cached + len(answers_kept) if model else 0)
            + (judge.cached if judge else 0),
        }
        if model and not model.calls and not stopped and any(row.answered for row in rows):
            log.info("No new answer was needed: all came from the store. --fresh asks again.")
        rows.sort(key=lambda row: (row.position, row.repeat))
        return summarise(store, Result(run, grading, rows), calls, stopped)

    def steps(self, run: Run, session: Session) -> tuple[Answerer | None, Grader | None]:
        tools = ToolLoop(self.store, self.access)
        files, salts = Attachments(self.store, run, self.suite, self.access), run.details["salts"]
        answerer = grader = judge = None
        if asking := self.asking:
            caller = session.add(asking.model, asking.adapter, "answer", salts["answer"])
            answerer = Answerer(asking, caller, files, tools)
        if scheme := self.scheme:
            if scheme.judge and scheme.adapter:
                judge = session.add(scheme.judge, scheme.adapter, "judge", salts["judge"])
            grader = Grader(scheme, judge, files, self.store.files, tools)
        return answerer, grader

    async def _work(
        self,
        flow: Flow,
        session: Session,
        run: Run,
        rows: list[Row],
        total: int,
        next_rows: Callable[[Sequence[Row]], list[Row]],
    ) -> None:
        done = sum(not flow.needs_work(row) for row in rows)
        if flow.answerer and (total > len(rows) or any(map(flow.needs_answer, rows))):
            flow.answerer.caller.adapter.check_ready()
        if flow.grader and flow.grader.caller and done < total:
            flow.grader.caller.adapter.check_ready()
        session.start_budget()
        with track("Answering" if flow.answerer else "Grading", total, done) as tally:
            await flow.work(rows, tally)
            while more := next_rows(rows):
                self.store.add_rows(run, more)
                rows += more
                await flow.work(more, tally)

    def _use_grading(self, run: Run, earlier: list[Grading]) -> Grading | None:
        if (scheme := self.scheme) is None:
            return earlier[-1] if earlier and self.asking is None else None
        judge = scheme.judge.name if scheme.judge else None
        return self.store.use_grading(run, scheme.grader, judge, scheme_settings(scheme))

    def _record(self, flow: Flow, run: Run, grading: Grading | None) -> tuple[Run, Grading | None]:
        """Add what the servers said of themselves."""
        if flow.answerer:
            run = self.store.update_run(run, details=flow.answerer.caller.added_to(run.details))
        if grading and flow.grader and (judge := flow.grader.caller):
            reach = {**way_to(judge.model), "max_tokens": judge.model.max_tokens}
            grading = self.store.update_grading(grading, judge.added_to(grading.details) | reach)
        return run, grading

    def _undo_false_start(
        self, run: Run, grading: Grading | None, rows: list[Row], earlier: list[Grading]
    ) -> None:
        """A mistyped key or address must not use up a name, or hide the last good grading."""
        is_new = grading is not None and grading.id not in {one.id for one in earlier}
        judged = any(row.grade and row.grade.graded_by == "judge" for row in rows)
        if self.asking and self.store.holds_nothing(run):
            discard(self.store, run)
        elif grading and is_new and grading.judge and not judged:
            self.store.delete_grading(grading)
