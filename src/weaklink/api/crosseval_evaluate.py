"""CrossEval's `evaluate` and `principles` scripts, as thin wrappers over the one flow."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from weaklink.analysis.summary import Summary
from weaklink.api.crosseval_sheet import Sheet, folder_of, items_beside_results, match_rows
from weaklink.api.importing import import_answers, without_lost_files
from weaklink.api.improve import Improvement, improve
from weaklink.api.running import adopt
from weaklink.api.schemes import choose_scheme, scheme_settings
from weaklink.errors import WeaklinkError
from weaklink.files.attachments import is_url
from weaklink.files.tables import Table, read_table
from weaklink.files.writing import check_writable
from weaklink.records import Answer, Grade, Grading, Item, Json, Row, Run, digest
from weaklink.settings import Access, Model, StrPath
from weaklink.store import Store
from weaklink.store.codec import encode
from weaklink.suites import Suite
from weaklink.suites import crosseval_layout as layout
from weaklink.suites.crosseval import read_data
from weaklink.suites.item_reader import ITEM_COLUMNS

log = logging.getLogger(__name__)


def evaluate(
    *,
    response: str,
    response_file: Path,
    save_path: StrPath,
    judge: Model,
    data: Path | None,
    references: int | None,
    judge_template: StrPath | None,
    access: Access,
    budget: float | None,
    fresh: bool,
    seed: int,
    store: StrPath | None,
) -> Summary:
    """Rate the responses that `save_path` has no rating for, and write it however that ends."""
    table = read_table(response_file, expect=(*ITEM_COLUMNS, response))
    column = table.require(response, f"{response}_response")
    suite, reader = _suite_for(table, data), layout.CrossEvalReader(table, column)
    answers = [reader.answer(row) for row in range(len(table.rows))]
    if not any(answer and not answer.problem for answer in answers):
        raise WeaklinkError(f"{response_file} holds no response in the column {column!r}.")
    with Store.open(store) as opened:
        answers = [answer and without_lost_files(answer, opened) for answer in answers]
    sheet = Sheet(save_path, table, column)
    kept = _saved_grades(sheet, suite.items, answers)
    scheme = choose_scheme(
        suite.items,
        grader="auto",
        judge=judge,
        references=references,
        judge_template=judge_template,
    )
    # A name of its own, for the same reason that `generate` has a run of its own.
    contents = digest([sheet.key, encode(answers), *map(encode, suite.items)])
    model = layout.model_of(column)
    name = f"{model.rpartition('/')[2]}_crosseval-{contents[:6]}"
    in_run = partial(
        adopt, suite, answers, model=model, name=name, access=access, seed=seed, store=store
    )

    with Store.open(store, create=True) as opened:
        _check_same_judge(sheet, kept, judge.name, opened)
        run = opened.run(in_run(answers_only=True, fresh=fresh).run)
        grading = opened.use_grading(run, scheme.grader, judge.name, scheme_settings(scheme))
        _follow_file(kept, opened, run, grading)
        try:
            return in_run(
                grader="auto",
                judge=judge,
                references=references,
                judge_template=judge_template,
                budget=budget,
            )
        finally:
            rows = opened.rows(run, grading, suite.items)
            if any(row.grade for row in rows):
                _write_ratings(sheet, table, rows)
            if any(row.grade and row.grade.graded_by == "judge" for row in rows):
                opened.remember(f"judge of {sheet.key}", judge.name)


def _suite_for(table: Table, data: Path | None) -> Suite:
    """The items of a response file: the data set's if it is given, or else its own."""
    if data is not None:
        source = read_data(data)
        items = items_beside_results(source)
        places = match_rows(table, source)
        return Suite("crosseval", [items[place] for place in places], folder_of(source))
    suite = Suite("crosseval", items_beside_results(table), folder_of(table))
    local = (item.attached_file for item in suite.items if item.attached_file)
    if lost := [one for one in local if not is_url(one) and not (folder_of(table) / one).exists()]:
        log.warning("%s is not beside %s. Give --data, the data set's table.", lost[0], table.path)
    return suite


def _saved_grades(
    sheet: Sheet, items: Sequence[Item], answers: Sequence[Answer | None]
) -> dict[int, Grade]:
    """The file's ratings, where they are of the response that is there now."""
    if (saved := sheet.saved) is None:
        return {}
    grades = {}
    for place, row in sheet.saved_rows.items():
        then, now, grade = saved.answer(row), answers[place], saved.grade(row, items[place])
        same = then and now and not now.problem and then.text.split() == now.text.split()
        if same and grade and grade.score is not None:
            grades[place] = grade
    return grades


def _follow_file(kept: Mapping[int, Grade], store: Store, run: Run, grading: Grading) -> None:
    """Take the file's ratings, and drop those taken earlier that it no longer holds."""
    with store.transaction():
        for row in store.rows(run, grading):
            grade = kept.get(row.position)
            if grade and row.score != grade.score:
                store.save_grade(grading, replace(row, grade=grade))
            elif not grade and row.grade and row.grade.graded_by == "recorded":
                store.reopen(run, replace(row))
                store.save_answer(run, row)


def _check_same_judge(sheet: Sheet, kept: Mapping[int, Grade], judge: str, store: Store) -> None:
    if not (kept and sheet.saved):
        return
    named = sheet.saved.text(sheet.saved_rows[next(iter(kept))], "judge")
    earlier = named or store.recall(f"judge of {sheet.key}")
    if earlier is None:
        log.warning(
            "%s has %d ratings already, and they are kept. It does not say whose they are: unless "
            "%s made them, choose another --save_path.",
            *(sheet.path, len(kept), judge),
        )
    elif earlier != judge:
        raise WeaklinkError(
            f"{sheet.path} holds ratings by {earlier}, which cannot be mixed with {judge}'s. "
            "Choose another --save_path."
        )


def _write_ratings(sheet: Sheet, table: Table, rows: Sequence[Row]) -> None:
    column, results = sheet.column, {}
    found = layout.result_columns(table, column)
    about_answer = ("response", "stop", "steps", "reasoning", "attachment_kept", "model")
    for row in rows:
        given = table.rows[row.position]
        cells: Json = {
            found[field]: given[found[field]] for field in about_answer if field in found
        }
        results[row.position] = cells | {
            f"{column}_rating": row.grade and row.grade.rating,
            f"{column}_explanation": row.grade and row.grade.explanation,
        }
    sheet.write(results)
    log.info("Wrote %s.", sheet.path)


def principles(
    *,
    response: str,
    score_file: Path,
    capability: str,
    save_path: StrPath,
    model: Model,
    budget: float | None,
    seed: int,
    store: StrPath | None,
) -> Improvement:
    """Write principles from all of a capability's rated answers in `score_file`."""
    check_writable(save_path)
    rated = import_answers(score_file, response=response, grader="recorded", seed=seed, store=store)
    return improve(
        rated.run,
        model=model,
        capability=capability,
        out=save_path,
        holdout=0,
        limit=rated.rows,
        budget=budget,
        seed=seed,
        store=store,
    )
