"""JSON Lines, and the shapes in which one JSON document holds a table."""

import json
import logging
import re
from collections.abc import Collection, Sequence
from typing import Any

from weaklink.errors import WeaklinkError, some_of
from weaklink.files import limits
from weaklink.files.cells import name_key
from weaklink.files.grid import CUT_SHORT, Records, check_cells

log = logging.getLogger(__name__)

_BETWEEN_VALUES = re.compile(r"(?:[\s\ufeff,\x1a\x1e]++|(?://|#).*)*+")  # comments too
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)
_DECODER = json.JSONDecoder()


def read_json(text: str, name: str, expect: Collection[str]) -> Records:
    values, lines = _values(_without_lone_surrogates(text), name)
    if len(values) == 1:
        rows = _rows_of_document(values[0], name, {name_key(column) for column in expect})
        if rows is not None:
            return _to_records(rows, range(1, len(rows) + 1), name, "record")
    return _to_records(values, lines, name, "line")


def parse_cell(text: str) -> Any:
    """The value of a cell that holds JSON. Raises ValueError if it does not."""
    try:
        value = json.loads(_without_lone_surrogates(text))
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if _is_too_deep(value):
        raise ValueError("nested too deeply")
    return value


def _without_lone_surrogates(text: str) -> str:
    """Half of a character, as a reply cut between tokens leaves, cannot be stored or sent."""
    if not _SURROGATE.search(text):
        return text
    return _ESCAPES.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)


def _values(text: str, name: str) -> tuple[list[Any], list[int]]:
    """Each JSON value in the text, and the line on which it starts."""
    values: list[Any] = []
    lines: list[int] = []
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise _too_deep(f"{name}, line {line}") from None
        except ValueError as error:
            if values and _is_cut(text[start:].rstrip(), error):
                log.warning(CUT_SHORT, name, line)
                break
            raise _damaged(name, line, error, _is_json_lines(text, start)) from None
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets > limits.MAX_NESTING and _is_too_deep(value):
            raise _too_deep(f"{name}, line {line}")
        values.append(value)
        lines.append(line)
        check_cells(len(values), name)
    return values, lines


def _is_cut(rest: str, error: ValueError) -> bool:
    unfinished = not rest.endswith("}") or str(error).startswith(("Unterminated", "Invalid con"))
    at_end = isinstance(error, json.JSONDecodeError) and not error.doc[error.pos :].strip()
    return rest.startswith("{") and "\n" not in rest and (unfinished or at_end)


def _is_json_lines(text: str, start: int) -> bool:
    return text.startswith('{"', start)


def _damaged(name: str, line: int, error: ValueError, is_json_lines: bool) -> WeaklinkError:
    cause = "a number is too long"
    if isinstance(error, json.JSONDecodeError):
        # A record that lacks its end is noticed only on the next line.
        line = line if is_json_lines else error.lineno
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return WeaklinkError(f"{name}, line {line} is not valid JSON ({cause}). Mend or remove it.")


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.MAX_NESTING + 1):
        level = [
            part
            for whole in level
            if isinstance(whole, dict | list)
            for part in (whole.values() if isinstance(whole, dict) else whole)
        ]
    return bool(level)


def _too_deep(where: str) -> WeaklinkError:
    return WeaklinkError(f"{where} is nested deeper than the limit of {limits.MAX_NESTING} levels.")


def _rows_of_document(document: Any, name: str, wanted: set[str]) -> list[Any] | None:
    """The rows of a file's only value, or None if that value is itself one row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    parts = list(document.values())
    names_columns = any(name_key(key) in wanted for key in document)
    if parts and all(isinstance(part, dict) for part in parts):
        if names_columns:
            return _rows_of_labelled_columns(document)
        if not any(_holds_rows(inner) for inner in parts[0].values()) or len(parts) > 1:
            return [_with_id(key, part) for key, part in document.items()]
        return _rows_of_document(parts[0], name, wanted)
    if names_columns:
        return _rows_of_listed_columns(document)
    if {"columns", "data"} <= document.keys() and (rows := _rows_under_header(document)):
        return rows
    lists = [key for key, part in document.items() if _holds_rows(part)]
    lists = [key for key in lists if wanted & set(map(name_key, document[key][0]))] or lists
    if len(lists) > 1:
        raise WeaklinkError(f"{name} holds several lists of rows: {some_of(lists)}. Keep one.")
    return document[lists[0]] if lists else None


def _rows_of_labelled_columns(document: dict[str, Any]) -> list[Any]:
    """pandas' default: from column to row label to cell. Labels that only count are no ids."""
    labels = dict.fromkeys(label for column in document.values() for label in column)
    rows = {label: {key: part.get(label) for key, part in document.items()} for label in labels}
    if all(label.isdigit() for label in labels):
        return list(rows.values())
    return [_with_id(label, row) for label, row in rows.items()]


def _rows_of_listed_columns(document: dict[str, Any]) -> list[Any] | None:
    """From column to list of cells. None for one row, which has text or a conversation."""
    parts = document.values()
    if not all(isinstance(part, list) and part and not isinstance(part[0], dict) for part in parts):
        return None
    if len(set(map(len, parts))) > 1:
        return None
    return [dict(zip(document, cells, strict=True)) for cells in zip(*parts, strict=True)]


def _rows_under_header(document: dict[str, Any]) -> list[Any] | None:
    """pandas' `split`: the names in `columns`, and a list of cells for each row in `data`."""
    names, rows = document["columns"], document["data"]
    if not (isinstance(names, list) and isinstance(rows, list)):
        return None
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return None
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def _holds_rows(value: Any) -> bool:
    is_rows = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
    return is_rows and "role" not in value[0]


def _with_id(key: str, row: dict[str, Any]) -> dict[str, Any]:
    return row if any(name_key(column) == "id" for column in row) else {"id": key, **row}


def _to_records(rows: list[Any], places: Sequence[int], name: str, unit: str) -> Records:
    if rows and all(isinstance(row, str) for row in rows):
        rows = [{"text": row} for row in rows]
    keys: dict[str, Any] = {}
    for place, row in zip(places, rows, strict=True):
        if not isinstance(row, dict):
            raise WeaklinkError(
                f'{name}, {unit} {place} is not an object. Write each row as {{"column": ...}}.'
            )
        keys.update(row)
    check_cells(len(keys) * len(rows), name)
    if renamed := _one_spelling(list(keys), rows):
        rows = [{renamed.get(key, key): cell for key, cell in row.items()} for row in rows]
    blank = dict.fromkeys(renamed.get(key, key) for key in keys)
    rows = [row if len(row) == len(blank) else blank | row for row in rows]
    return Records(list(blank), rows, places, unit)


def _one_spelling(keys: list[str], rows: list[dict[str, Any]]) -> dict[str, str]:
    """New names for keys that are padded, or that other rows spell another way."""
    spellings: dict[str, list[str]] = {}
    for key in keys:
        spellings.setdefault(name_key(key), []).append(key)
    renamed: dict[str, str] = {}
    for group in spellings.values():
        if len(group) == 1 or all(len(row.keys() & group) < 2 for row in rows):
            renamed |= {key: group[0].strip() for key in group if key != group[0].strip()}
    return renamed
