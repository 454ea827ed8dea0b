"""The protocol for base models: five solved examples, then the question to be continued."""

import re
from collections.abc import Sequence

from weaklink.records import Item, Message
from weaklink.suites.asking import ANSWERED_IN_STEPS, question_text

NEW_QUESTION = "\nQuestion:"
_STARTS_A_QUESTION = re.compile(r"\n[ \t*#]*(?:Question|Q)(?: \d+)?[ *]*:")

# Each example is a prompt, its options and its answer. No letter is the answer more than twice.
_CHOICES = (
    ("Which gas do plants take in to make sugar?", "argon|helium|carbon dioxide|methane", "C"),
    ("The ferry leaves at 9:40 and takes 35 minutes. Is it in by 10:30?", "yes|no", "A"),
    ("Where would you keep milk to stop it souring?", "oven|attic|porch|fridge|drawer", "D"),
    ("Which of these numbers is prime?", "21|23|25|27", "B"),
    ("A shop's costs rise and its takings stay level. Its profit", "falls|rises|doubles", "A"),
)
_SHORT = (
    ("Which river flows through Lisbon?", "The Tagus"),
    ("The club had 48 members in May and 61 in June. How many more had it in June?", "13"),
    ("Who composed the opera Rigoletto?", "Giuseppe Verdi"),
    ("Which metal has the chemical symbol Sn?", "Tin"),
    ("In which year did the Berlin Wall open?", "1989"),
)
_IN_STEPS = (
    (
        "A baker fills 7 trays with 12 rolls each and sells 59. How many rolls are left?",
        "She bakes 7 * 12 = 84 rolls, and 84 - 59 = 25 are left. The answer is 25.",
    ),
    (
        "Solve 3x + 8 = 2x + 19 for x.",
        "Taking 2x from both sides gives x + 8 = 19, so x = 11. The answer is 11.",
    ),
    (
        "A red box is heavier than a blue box, and lighter than a green box. Which is heaviest?"
        "\nOptions:\n(A) red\n(B) blue\n(C) green",
        "Blue is lighter than red, and red is lighter than green. The answer is (C).",
    ),
    (
        "A coat costs $80 and is reduced by 15%. What is its new price in dollars?",
        "15% of 80 is 12, and 80 - 12 = 68. The answer is 68.",
    ),
    (
        "In how many ways can 2 of 6 books be chosen?",
        "There are 6 * 5 = 30 ordered pairs, and each choice is counted twice. The answer is 15.",
    ),
)


def completion_text(item: Item, messages: Sequence[Message]) -> str:
    """The text for a base model to continue, made from the item's chat messages."""
    blocks = [message.text for message in messages if message.role == "system"]
    blocks += [f"{_asked(question_text(one))} {one.target[0]}" for one in _examples(item)]
    for message in messages:
        if message.role == "user":
            blocks.append(_asked(message.text))
        elif message.role == "assistant" and blocks:
            blocks[-1] += f" {message.text}"
    return "\n\n".join(blocks)


def first_answer(text: str) -> tuple[str, bool]:
    """The reply up to where it starts a new question, and whether it did."""
    answer, *rest = _STARTS_A_QUESTION.split(text, maxsplit=1)
    return answer.strip(), bool(rest)


def _asked(text: str) -> str:
    return f"Question: {text.removeprefix('Question: ')}\nAnswer:"


def _examples(item: Item) -> list[Item]:
    if item.is_rated or item.check:
        return []  # short answers would teach the wrong form
    if item.options:
        return [
            Item("", prompt, options=tuple(options.split("|")), target=(letter,))
            for prompt, options, letter in _CHOICES
        ]
    solved = _IN_STEPS if item.source in ANSWERED_IN_STEPS else _SHORT
    return [Item("", prompt, target=(answer,), source=item.source) for prompt, answer in solved]
