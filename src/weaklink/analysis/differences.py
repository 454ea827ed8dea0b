"""What two runs differ in, besides their answers."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from weaklink.records import Json, Result

Kind = Literal["data", "settings", "grading"]


@dataclass(frozen=True)
class Mismatch:
    kind: Kind
    name: str
    first: Any
    second: Any

    def __str__(self) -> str:
        return f"{self.name.replace('_', ' ')}: {_shown(self.first)} and {_shown(self.second)}"


def _shown(value: Any) -> str:
    if value is None:
        return "none"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 70 else text[:67] + "..."


def run_differences(first: Result, second: Result) -> list[Mismatch]:
    data = _mismatches("data", _data(first), _data(second))
    return data + _mismatches("settings", _settings(first), _settings(second))


def grading_differences(first: Result, second: Result) -> list[Mismatch]:
    """Any of these means that the two runs' grades are not on one scale."""
    ours, theirs = _grading(first), _grading(second)
    if not (ours.get("judge_version") and theirs.get("judge_version")):
        # A judge that was never needed, or whose server does not say, has no version to compare.
        ours["judge_version"] = theirs["judge_version"] = None
    found = _mismatches("grading", ours, theirs)
    # Another grader or judge brings other settings with it, which say nothing more.
    return [mismatch for mismatch in found if mismatch.name in ("grader", "judge")] or found


def _data(result: Result) -> Json:
    return {"suite": result.run.suite, "data_hash": result.run.suite_hash[:12]}


def _settings(result: Result) -> Json:
    run = result.run
    details = {name: run.details.get(name) for name in ("max_tokens", "limit", "dropped")}
    settings = {name: value for name, value in run.settings.items() if name not in _data(result)}
    return {**settings, **details, "model": run.model}


def _grading(result: Result) -> Json:
    grading = result.grading
    if grading is None:
        return {}
    version = sorted(grading.details.get("model_ids") or ())
    return {
        **grading.settings,
        "grader": grading.grader,
        "judge": grading.judge,
        "judge_version": version,
    }


def _mismatches(kind: Kind, first: Json, second: Json) -> list[Mismatch]:
    return [
        Mismatch(kind, name, first.get(name), second.get(name))
        for name in {**first, **second}
        if _given(first.get(name)) != _given(second.get(name))
    ]


def _given(value: Any) -> Any:
    return None if value is False or value in ("", [], {}) else value
