"""Grades an answer against its item's targets with no model call."""

import re

from weaklink.records import Grade, Item

RULES_VERSION = 1


def grade_by_rule(item: Item, text: str) -> Grade:
    if item.options:
        letters = re.findall(r"\b[A-J]\b", text)
        choice = letters[0] if letters else None
        return Grade(float(choice in item.target), "rule", choice=choice, sure=len(letters) == 1)
    targets = [target.lower() for target in item.target]
    right = any(target in text.lower() for target in targets)
    return Grade(float(right), "rule", sure=text.lower().strip(" .") in targets)
