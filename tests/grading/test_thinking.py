import pytest

from weaklink.grading.rules import grade_by_rule
from weaklink.grading.thinking import split_thinking
from weaklink.records import Item


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("<think>Answer: A? No.</think>Answer: B", "Answer: A? No.", "Answer: B"),
        ("<think>Answer: A", "Answer: A", ""),
        ("\n<THINKING>\nx\n</THINKING>\n\nB\n", "x", "B"),
        ("opened by the template</think>B", "opened by the template", "B"),
        ("<think>x</think><think>y</think>B", "x\n\ny", "B"),
        ("<think>x</think>B\n<think>or", "x\n\nor", "B"),
        ("<think></think>B", "", "B"),
        ("<think>a ``` b</think>B", "a ``` b", "B"),
        ("<think>use `x</think>`B`", "use `x", "`B`"),
        ("[THINK]x[/THINK]B", "x", "B"),
        ("<|channel|>analysis<|message|>x<|channel|>final<|message|>B", "x", "B"),
    ],
)
def test_splits_reasoning_from_the_answer(text, reasoning, answer):
    assert split_thinking(text) == (reasoning, answer)


@pytest.mark.parametrize(
    "text",
    [
        "  plain, with its spaces\n",
        "Strip the `<think>` and `</think>` tags.",
        "Models write <think> first and </think> last.",
        "```xml\n<think>\nx\n</think>\n```",
    ],
)
def test_leaves_a_reply_that_only_mentions_the_tags(text):
    assert split_thinking(text) == ("", text)


def test_only_the_answer_is_graded():
    item = Item("1", "Which?", options=("x", "y"), target=("A",))
    _, answer = split_thinking("<think>Answer: A? No.</think>Answer: B")
    assert grade_by_rule(item, answer).choice == "B"
    assert grade_by_rule(item, split_thinking("<think>Answer: A")[1]).choice is None
