"""Words a round's problems as items: each alone, and chained in pairs."""

import json
from dataclasses import dataclass, replace

from weaklink.records import Item, Json, capability_parts, digest
from weaklink.suites.chain.problems import Problem, fill, paragraphs
from weaklink.suites.chain.rounds import Round


@dataclass(frozen=True)
class Link:
    """The answer to `source`'s problem is one of the two numbers that `sink`'s problem takes."""

    source: str
    sink: str
    position: int


_SINGLES = {
    "English": "english",
    "Reasoning": "reasoning",
    "Coding": "coding",
    "Image Recognition": "image",
    "Tool Use": "tool",
    "Long Context": "long",
    "Spanish": "spanish",
}
_LINKS = {
    "Coding & Reasoning": Link("Reasoning", "Coding", 0),
    "Image Recognition & Reasoning": Link("Image Recognition", "Reasoning", 0),
    "Tool Use & Coding": Link("Tool Use", "Coding", 1),
    "Tool Use & Reasoning": Link("Tool Use", "Reasoning", 1),
    "Long Context & Coding": Link("Long Context", "Coding", 1),
    "Spanish & Reasoning": Link("Reasoning", "Spanish", 0),
    "Spanish & Image Recognition": Link("Image Recognition", "Spanish", 1),
}
CAPABILITIES = (*_SINGLES, *_LINKS)

_CHAINED = "Part 1. {}\n\nCall that number N, and use it in part 2. Answer part 2.\n\nPart 2. {}"
_CHAINED_IN_SPANISH = (
    "Parte 1. {}\n\nLlama N a ese número y úsalo en la parte 2. Responde a la parte 2.\n\n"
    "Parte 2. {}"
)
_ENDING = 'End your reply with "Answer:" and your answer alone.'
_ENDING_IN_SPANISH = "Termina con «Respuesta:» y solo tu respuesta."
_CODE_ENDING = "Reply with the whole function in one Python code block."
_CHAINED_CODE_NOTE = "N is not defined where your code runs, so write its value into the code."


def make_items(capability: str, rounds: list[Round]) -> list[Item]:
    make = _cross_item if capability in _LINKS else _single_item
    return [make(capability, round_) for round_ in rounds]


def picture_name(spec: Json) -> str:
    return f"chain-{digest(spec)[:16]}.png"


def _item_id(capability: str, round_: Round) -> str:
    return "-".join([*map(_SINGLES.__getitem__, capability_parts(capability)), str(round_.number)])


def _worded(problem: Problem, numbers: tuple[object, ...]) -> str:
    return fill(problem.text, *numbers) if len(numbers) == 2 else problem.text


def _ending(problem: Problem, spanish: bool) -> str:
    if problem.code:
        return _CODE_ENDING
    return _ENDING_IN_SPANISH if spanish else _ENDING


def _right_reply(problem: Problem, spanish: bool) -> str:
    if problem.code:
        return f"```python\n{problem.code}\n```"
    value = problem.check["value"]
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    elif isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    return f"{'Respuesta' if spanish else 'Answer'}: {value}"


def _single_item(capability: str, round_: Round) -> Item:
    part = round_.parts[capability]
    problem, spanish = part.problem, capability == "Spanish"
    return Item(
        id=_item_id(capability, round_),
        prompt=paragraphs(_worded(problem, part.numbers), _ending(problem, spanish)),
        context=problem.context,
        target=(_right_reply(problem, spanish),),
        capability=capability,
        difficulty=round_.difficulty.capitalize(),
        l1_category=part.kind,
        attached_file=picture_name(problem.picture) if problem.picture else None,
        check=problem.check,
        tools=problem.tools,
    )


def _cross_item(capability: str, round_: Round) -> Item:
    """The sink's item with one number hidden, after the source's problem, which gives it."""
    link = _LINKS[capability]
    source, sink = round_.parts[link.source], round_.parts[link.sink]
    spanish = link.sink == "Spanish"
    opening = source.in_spanish if spanish else source.problem
    assert opening is not None and opening.check["value"] == sink.numbers[link.position]
    hidden = tuple("N" if at == link.position else n for at, n in enumerate(sink.numbers))
    halves = _worded(opening, source.numbers), _worded(sink.problem, hidden)
    return replace(
        _single_item(link.sink, round_),
        id=_item_id(capability, round_),
        prompt=paragraphs(
            (_CHAINED_IN_SPANISH if spanish else _CHAINED).format(*halves),
            _CHAINED_CODE_NOTE if sink.problem.code else "",
            _ending(sink.problem, spanish),
        ),
        context=opening.context,
        capability=capability,
        l2_category=f"{source.kind}, then {sink.kind.lower()}",
        attached_file=picture_name(opening.picture) if opening.picture else None,
        tools=opening.tools,
        parts=tuple(_item_id(name, round_) for name in capability_parts(capability)),
    )
