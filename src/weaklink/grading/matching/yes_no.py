"""Grades an answer whose target is yes or no, true or false, valid or invalid."""

import re

from weaklink.grading.replies import ReplyText, Verdict, has_second_thoughts, wavers

POLARITY = {"yes": True, "true": True, "valid": True, "no": False, "false": False, "invalid": False}
_MEANINGS = POLARITY | {"plausible": True, "implausible": False}
_OPENING = re.compile(rf"(?i)\W*({'|'.join(_MEANINGS)})(?=[\"']?(?:[.,!:;]|$| [-–—(]))")
_ANYWHERE = re.compile(
    r"(?i)(not |n't )?(?:\b\w{1,15}ly )?"
    r"\b(yes|no(?! \w)|true|false|(?:in)?valid|(?:im)?plausible)\b"
)


def grade_yes_no(reply: ReplyText, target: bool) -> Verdict:
    passage = reply.stated or reply.sentences[0]
    if opening := _OPENING.match(passage):
        meaning, rest = _MEANINGS[opening[1].lower()], passage[opening.end() :]
        if reply.stated:
            firm = reply.stated_firmly
        else:
            rest = reply.text[opening.end() :]
            firm = reply.whole and not has_second_thoughts(rest.lstrip(".,! ").removeprefix("no"))
        sure = firm and (not meaning) not in _meanings(rest) and not wavers(rest[:10])
        return Verdict(meaning == target, sure, f"read {opening[1]}")
    alone = [line for line in reply.sentences if line.strip(".").lower() in _MEANINGS]
    for passage in (reply.stated or "", *alone[-1:], reply.sentences[-1], reply.sentences[0]):
        if meanings := _meanings(passage):
            return Verdict(meanings[-1] == target, False, f"read {'yes' if meanings[-1] else 'no'}")
    return Verdict(False, False, "says neither yes nor no")


def _meanings(text: str) -> list[bool]:
    found = _ANYWHERE.findall(text)
    return [_MEANINGS.get(word.casefold(), False) != bool(negated) for negated, word in found]
