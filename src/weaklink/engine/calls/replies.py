"""Making a reply ready to keep."""

from dataclasses import replace

from weaklink.grading.thinking import split_thinking
from weaklink.records import Reply


def set_reasoning_apart(reply: Reply) -> Reply:
    """Move reasoning that came inside the text to its own field."""
    reasoning, answer = split_thinking(reply.text)
    if answer == reply.text:
        return reply
    # Some servers report a normal end although the reasoning never closed.
    never_closed = not answer.strip() and reply.stop == "end" and "</" not in reply.text[-40:]
    stop = "length" if never_closed and reasoning else reply.stop
    return replace(reply, text=answer, reasoning=reply.reasoning or reasoning, stop=stop)
