"""Working through a run's rows: each is answered, stored, graded and stored as it comes."""

from collections.abc import Sequence

from weaklink.engine.answering import Answerer
from weaklink.engine.judging import Grader
from weaklink.engine.loop import for_each
from weaklink.errors import Stopped, WeaklinkError
from weaklink.progress import Tally
from weaklink.records import Grading, Row, Run
from weaklink.store import Store

WIDTH_WITHOUT_CALLS = 2  # tests of code run in other processes


class Flow:
    def __init__(
        self,
        store: Store,
        run: Run,
        answerer: Answerer | None,
        grader: Grader | None,
        grading: Grading | None,
    ) -> None:
        self._store, self._run, self._grading = store, run, grading
        self.answerer, self.grader = answerer, grader

    def needs_answer(self, row: Row) -> bool:
        return self.answerer is not None and not row.answered

    def needs_grade(self, row: Row) -> bool:
        return self.grader is not None and row.answered and row.score is None

    def needs_work(self, row: Row) -> bool:
        return self.needs_answer(row) or self.needs_grade(row)

    async def work(self, rows: Sequence[Row], tally: Tally) -> None:
        callers = [step.caller for step in (self.answerer, self.grader) if step and step.caller]
        width = sum(caller.width for caller in callers) or WIDTH_WITHOUT_CALLS

        async def work_on(row: Row) -> None:
            try:
                await self._answer_and_grade(row)
            except WeaklinkError as error:
                # The judge may finish the answers that were bought: leaving out just the
                # doubtful ones would tilt a partial score.
                if self.answerer:
                    self.answerer.caller.stop(error)
                raise
            tally.advance(failed=row.outcome in ("request_failed", "judge_failed"))

        for row in rows:
            self._count_cut_off(row)
        self._stop_if_starved()
        # Rows that failed before go last, or a lasting fault in them could stop each rerun.
        to_do = sorted(filter(self.needs_work, rows), key=lambda row: row.outcome != "pending")
        await for_each(to_do, work_on, width=min(width, len(to_do)))

    async def _answer_and_grade(self, row: Row) -> None:
        starved = None
        if self.answerer and self.needs_answer(row):
            row.answer = await self.answerer.answer(row)
            self._store.save_answer(self._run, row)
            self._count_cut_off(row)
            try:
                self._stop_if_starved()
            except Stopped as error:
                starved = error
        if self.grader and self._grading and self.needs_grade(row):
            row.grade = await self.grader.grade(row)
            self._store.save_grade(self._grading, row)
        if starved:
            raise starved

    def _count_cut_off(self, row: Row) -> None:
        if self.answerer and row.answer and not row.answer.problem:
            self.answerer.caller.watch.count((row.item.key, row.repeat), starved=row.answer.starved)

    def _stop_if_starved(self) -> None:
        if self.answerer:
            self.answerer.caller.stop_if_starved()
