"""From the rows of a table to items."""

import logging
from collections.abc import Callable, Collection
from typing import Any

from weaklink.errors import WeaklinkError
from weaklink.files.cells import cell_text, without_nan
from weaklink.files.tables import Table
from weaklink.records import GROUPINGS, Item, Json
from weaklink.suites import item_cells as cells
from weaklink.suites.references import ReferenceColumns
from weaklink.suites.spellings import CROSSEVAL_NAMES, Spellings

log = logging.getLogger(__name__)

# Each field and the columns that can hold it: ours first, then MixEval's or CrossEval's.
FIELD_COLUMNS = {
    "id": ("id", "prompt_id"),
    "source": ("source", "benchmark_name"),
    **{
        name: (name,)
        for name in (
            *("prompt", "messages", "context", "options", "target", "capability", "difficulty"),
            *("l1_category", "l2_category", "attached_file", "check", "tools", "parts"),
        )
    },
}
ITEM_COLUMNS = tuple(name for names in FIELD_COLUMNS.values() for name in names)

_MIXEVAL_PREFIXES = {"free-form": "ff-", "multiple-choice": "mc-"}
_MISTAKEN_FOR_TARGET = ("answer", "answers", "targets", "expected", "label", "gold", "ideal")
_MISTAKEN_FOR_OPTIONS = ("choices", "endings", "option_a", "option_1", "choice_a", "choice_1")


def items_from_table(table: Table, *, ignore: Collection[str] = ()) -> list[Item]:
    """One item for each row. Columns that are not fields or in `ignore` go to `Item.extra`."""
    if not table.rows:
        raise WeaklinkError(f"{table.path} has no rows.")
    reader = _ItemReader(table, ignore)
    items = [reader.read(row) for row in range(len(table.rows))]
    _check_ids(table, items)
    _warn_of_missing_targets(table, items)
    _warn_of_unseen_options(table, items)
    return items


def read_ids(table: Table) -> list[str]:
    """Each row's id as text: by default its number from 1, and MixEval's with their prefix."""
    column, kind = table.find(*FIELD_COLUMNS["id"]), table.find("problem_type")
    ids = []
    for number, row in enumerate(table.rows, 1):
        given = ((column and cell_text(row[column])) or str(number)).strip()
        prefix = _MIXEVAL_PREFIXES.get(str(row[kind]), "") if kind and given.isdecimal() else ""
        ids.append(prefix + given)
    return ids


class _ItemReader:
    def __init__(self, table: Table, ignore: Collection[str]) -> None:
        if not table.find("messages"):
            table.require("prompt")
        self._table, self._ids = table, read_ids(table)
        self._references = ReferenceColumns(table)
        found = {field: table.find(*names) for field, names in FIELD_COLUMNS.items()}
        self._columns = {field: column for field, column in found.items() if column}
        taken = {*self._columns.values(), *self._references.names, *ignore}
        taken.update(self._mixeval_columns())
        self._extra = [column for column in table.columns if column not in taken]
        self._columns.pop("id", None)
        self._answers = self._free_form_targets()
        # A file of graded items, such as a user's quiz, keeps its own lower case.
        is_crosseval = self._references.names or not {"target", "check"} & set(self._columns)
        self._spellings = {
            grouping: Spellings(CROSSEVAL_NAMES.get(grouping, ()) if is_crosseval else ())
            for grouping in GROUPINGS
            if grouping in self._columns
        }

    def _mixeval_columns(self) -> list[str]:
        """Those that only repeat what the fields say."""
        kind = self._table.find("problem_type")
        if not kind or any(str(row[kind]) not in _MIXEVAL_PREFIXES for row in self._table.rows):
            return []
        return [kind, self._table.find("formated_input") or kind]

    def _free_form_targets(self) -> list[Any]:
        target, options = self._columns.get("target"), self._columns.get("options")
        targets = [
            row[target]
            if target and (not options or row[options] == "[]" or cells.is_blank(row[options]))
            else None
            for row in self._table.rows
        ]
        if self._table.is_json:
            return targets
        targets, doubtful = cells.split_listed_answers(targets)
        if doubtful:
            log.warning(
                "%s: the target %s was read as one answer, not as a list (%d in all). For "
                'several accepted answers, write each in double quotes: ["1", "2"].',
                *(self._table.where(doubtful[0]), targets[doubtful[0]][:40], len(doubtful)),
            )
        return targets

    def read(self, index: int) -> Item:
        references = self._references.read(index) if self._references.names else ()
        row = self._table.rows[index]
        given = {
            field: cell
            for field, column in self._columns.items()
            if (cell := row[column]) is not None and not cells.is_blank(cell)
        }
        try:
            fields = _question(given) | self._grading(given, index) | self._groups(given)
        except WeaklinkError as error:
            raise WeaklinkError(f"{self._table.where(index)}: {error}") from None
        extra = {
            column: cell
            for column in self._extra
            if (cell := without_nan(row[column])) is not None and cell != ""
        }
        return Item(self._ids[index], references=references, extra=extra, **fields)

    def _grading(self, given: Json, index: int) -> Json:
        fields: Json = {}
        options = cells.read_options(given["options"]) if "options" in given else ()
        if options:
            fields["options"] = options
        if "check" in given:
            fields["check"] = _checked(given, "check")
        if not options:
            fields["target"] = cells.read_answers(self._answers[index])
        elif "target" in given or "check" not in given:
            fields["target"] = cells.read_choice(given.get("target"), options)
        return fields

    def _groups(self, given: Json) -> Json:
        return {
            grouping: spellings.of(cells.plain_text(given[grouping], grouping) or "")
            for grouping, spellings in self._spellings.items()
            if grouping in given
        }


def _question(given: Json) -> Json:
    fields: Json = {}
    prompt = given.get("prompt")
    if isinstance(prompt, list) and "messages" not in given:  # as training sets name a conversation
        fields["messages"], prompt = cells.read_conversation(prompt, None)
    prompt = cells.plain_text(prompt, "prompt")
    if "messages" in given:
        fields["messages"], prompt = cells.read_conversation(given["messages"], prompt)
    if prompt is None:
        raise WeaklinkError("`prompt` is blank. Fill it in, or remove the row.")
    fields["prompt"] = prompt
    if "context" in given:
        fields["context"] = cells.plain_text(given["context"], "context")
    if "attached_file" in given:
        reference = cells.plain_text(given["attached_file"], "attached_file") or ""
        fields["attached_file"] = reference.strip()
    if "tools" in given:
        fields["tools"] = tuple(_checked(given, "tools"))
    if "parts" in given:
        fields["parts"] = cells.read_texts(given["parts"], "parts")
    return fields


def _checked(given: Json, field: str) -> Any:
    from weaklink.grading.checks import validate_check
    from weaklink.tools.lookup import validate_tools

    validate: Callable[[object], None] = validate_check if field == "check" else validate_tools
    value = without_nan(cells.structured(given[field], field))
    validate(value)
    return value


def _check_ids(table: Table, items: list[Item]) -> None:
    first_with: dict[str, int] = {}
    for index, item in enumerate(items):
        first = first_with.setdefault(item.id, index)
        if first != index and items[first].key != item.key:
            earlier = table.where(first).rpartition(", ")[2]
            raise WeaklinkError(
                f"{table.where(index)} has the id {item.id!r}, as {earlier} has, but is another "
                "item. Give each item its own id."
            )


def _warn_of_missing_targets(table: Table, items: list[Item]) -> None:
    """A target left out by mistake would quietly turn a question into one for a judge to rate."""
    bare = [at for at, item in enumerate(items) if item.is_rated and not item.references]
    if bare and not all(item.is_rated for item in items):
        log.warning(
            "%d of %d items have no target (first: %s), so a judge must rate them.",
            *(len(bare), len(items), table.where(bare[0])),
        )
    elif bare and (column := table.find(*_MISTAKEN_FOR_TARGET)):
        log.warning(
            "%s has no targets. If %r holds the right answers, rename it `target`.",
            *(table.path, column),
        )


def _warn_of_unseen_options(table: Table, items: list[Item]) -> None:
    """Under another name, options are not sent, and the model could only guess at the letter."""
    column = table.find(*_MISTAKEN_FOR_OPTIONS)
    if column and not any(item.options for item in items):
        log.warning(
            "%s: the model is not shown %r. To make these items multiple choice, put each one's "
            "choices in `options`, as a list.",
            *(table.path, column),
        )
