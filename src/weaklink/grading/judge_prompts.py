"""What a judge is sent. The wording is in templates/; this fills it, in one pass."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from string import ascii_uppercase

from weaklink.errors import WeaklinkError
from weaklink.records import Item, Json, Message, Reference, Step, capability_parts, digest

# The first two differ between the responses to one item; the rest are shared.
PLACEHOLDERS = (
    *("response", "steps"),
    *("prompt", "target", "options", "references", "attachment", "notes"),
)
_PLACEHOLDER = re.compile(r"\{(" + "|".join(PLACEHOLDERS) + r")\}(\n\n)?")
_TEMPLATES = Path(__file__).with_name("templates")
_LAYOUT_VERSION = 1  # raise it when this file changes what a judge is sent
_STEP_CHARACTERS = 4_000  # of each tool input and output


def judge_message(
    item: Item,
    response: str,
    *,
    attachment_text: str | None = None,
    steps: Sequence[Step] = (),
    references: int | None = None,
    template: str | None = None,
    images_note: str = "",
) -> Message:
    """The request to grade `response`, with at most `references` references (None: all)."""
    # As in MixEval, a judge who holds the accepted answers does not see the context.
    material = [attachment_text, item.context] if item.is_rated else []
    values = {
        "prompt": _conversation(item.messages) if item.messages else item.prompt,
        "target": "\n".join(f"- {target}" for target in dict.fromkeys(item.target)),
        "options": "\n".join(map("{}. {}".format, ascii_uppercase, item.options)),
        "references": _references(item.references[:references]),
        "attachment": _tagged("attachment", "\n\n".join(filter(None, material))),
        "notes": _tool_note(item),
        "steps": "\n\n".join(filter(None, [_steps(steps), images_note])),
        "response": _sealed("response", response),
    }
    return _fill(_template_for(item, template), values)


def check_template(template: str) -> None:
    """Refuses a user's template that would not show the judge the response."""
    if "{response}" not in template:
        others = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS[1:])
        raise WeaklinkError(
            "The judge template has no {response}, so the judge would not see what it grades. "
            f"Add it where the response belongs; the other placeholders are {others}."
        )


def prompts_hash(template: str | None) -> str:
    """Changes whenever the wording that a judge is sent does."""
    built_in = [_template(path.stem) for path in sorted(_TEMPLATES.glob("*.txt"))]
    return digest([_LAYOUT_VERSION, built_in, template])[:16]


def _template_for(item: Item, own: str | None) -> str:
    """The user's template, except where it leaves out what this item's judge has to see."""
    if item.is_rated:
        return own or _template("rating")
    name, needed = ("multiple_choice", "{options}") if item.options else ("free_form", "{target}")
    return own if own and needed in own else _template(name)


@cache
def _template(name: str) -> str:
    return (_TEMPLATES / f"{name}.txt").read_text(encoding="utf-8").strip()


def _fill(template: str, values: Mapping[str, str]) -> Message:
    def value(placeholder: re.Match[str]) -> str:
        text = values[placeholder[1]]
        return text + (placeholder[2] or "") if text else ""

    own = (m.start() for m in _PLACEHOLDER.finditer(template) if m[1] in PLACEHOLDERS[:2])
    split = next(own, len(template))
    shared, rest = (_PLACEHOLDER.sub(value, part) for part in (template[:split], template[split:]))
    return Message("user", shared + rest, shared_prefix=len(shared))


def _tagged(name: str, text: str) -> str:
    return f"<{name}>\n{text}\n</{name}>" if text else ""


def _sealed(name: str, text: str) -> str:
    """Model-written text, unchanged, in tags that it cannot close: they carry its own hash."""
    tag = f"{name}-{digest(text)[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def _conversation(messages: Sequence[Json]) -> str:
    turns = (_tagged(str(turn.get("role")), _content(turn.get("content"))) for turn in messages)
    return "A conversation, whose last turn is to be answered:\n" + "\n".join(filter(None, turns))


def _content(content: object) -> str:
    if isinstance(content, list):
        parts = (part.get("text", "") if isinstance(part, dict) else part for part in content)
        return "\n".join(map(str, parts))
    return "" if content is None else str(content)


def _references(references: Sequence[Reference]) -> str:
    blocks = []
    for number, reference in enumerate(references, 1):
        reviews = (
            f"A person rated it {review.rating:g} out of 5. {review.explanation}".strip()
            for review in reference.reviews
        )
        body = "\n".join([_tagged("text", reference.response), *reviews])
        blocks.append(_tagged(f"reference_{number}", body))
    return "\n\n".join(blocks)


def _tool_note(item: Item) -> str:
    parts = capability_parts((item.capability or "").lower())
    if "tool use" not in parts:
        return ""
    return _template("search_note" if len(parts) == 1 else "code_note")


def _steps(steps: Sequence[Step]) -> str:
    lines = []
    for number, step in enumerate(steps, 1):
        lines += [
            f"Step {number}: {step.tool}{' (failed)' if step.failed else ''}",
            f"Input:\n{_shortened(step.input)}",
            f"Output:\n{_shortened(step.output)}",
            *(f"File made: {file.name}" for file in step.files),
        ]
    return _sealed("tool-use", "\n".join(lines)) if lines else ""


def _shortened(text: str) -> str:
    half, extra = _STEP_CHARACTERS // 2, len(text) - _STEP_CHARACTERS
    return text if extra <= 0 else f"{text[:half]}\n[{extra} characters left out]\n{text[-half:]}"
