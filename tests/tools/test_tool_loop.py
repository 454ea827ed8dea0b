import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.sandbox import bubblewrap
from support.server import chat_reply
from support.wires import WIRES, Say, model_options, refuse, see, speak
from weaklink.engine.tool_loop import ANSWER_NOW, ToolLoop
from weaklink.errors import RowSkipped
from weaklink.models.base import Accepts
from weaklink.records import Item
from weaklink.settings import Access
from weaklink.store import Store
from weaklink.tools.python import file_name
from weaklink.tools.sandbox import Session

CODING = {"prompt": "Work it out.", "capability": "Tool Use & Coding"}
ORDERS = {
    "name": "get_order",
    "description": "Fetches an order.",
    "parameters": {"id": "Its id"},
    "rows": [{"arguments": {"id": "A-1"}, "result": {"units": 12}}],
}
LOOKUP = {"prompt": "How many units in A-1?", "tools": [ORDERS], "target": "12"}


def coder(*steps, then="Done."):
    """Runs one step a turn, and then answers."""

    def script(seen):
        if len(seen.results) < len(steps):
            return Say(calls=[("python", {"code": steps[len(seen.results)]})])
        return then(seen) if callable(then) else then

    return script


@pytest.fixture
def executed(monkeypatch):
    """The code that really reaches a sandbox."""
    bubblewrap()
    codes, run = [], Session.run

    def noting(self, code, **options):
        codes.append(code)
        return run(self, code, **options)

    monkeypatch.setattr(Session, "run", noting)
    return codes


@pytest.mark.parametrize("wire", WIRES)
def test_an_items_own_tools_and_the_providers_reasoning_go_round(ask, wire):
    def script(seen):
        if seen.results:
            return f"It says {seen.results}"
        calls = [("get_order", {"id": "A-1"}), ("get_order", {"id": "B-2"})]
        return Say("Perhaps 11.", calls=calls, reasoning="Look it up.")

    answer = ask(LOOKUP, script, wire=wire)
    assert '{"units": 12}' in answer.text and "Nothing was found" in answer.text
    assert "Perhaps 11" not in answer.text  # a rule reads only the final turn
    assert answer.reasoning == "Look it up."
    assert len(answer.steps) == 2
    if wire != "chat":
        assert "c2VhbA==" in json.dumps(ask.server.calls[1].body)


def test_a_rated_answer_is_all_that_the_user_would_read(ask, executed):
    def script(seen):
        return "So 4." if seen.results else Say("My method:", calls=[("python", {"code": "2 + 2"})])

    assert ask(CODING, script).text == "My method:\n\nSo 4."


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("python", '{"code": "print(', "must be JSON of the form"),
        ("python", '{"program": "1"}', "must be JSON of the form"),
        ("python", '{"code": 7}', "must be JSON of the form"),
        ("python", "[]", "must be JSON of the form"),
        ("shell", '{"code": "1"}', "there is no tool 'shell'. Tools: python."),
    ],
)
def test_a_bad_call_goes_back_to_the_model_as_text(ask, executed, name, arguments, told):
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": arguments}}

    def script(seen):
        return (
            seen.results[0] if seen.results else chat_reply(None, "tool_calls", tool_calls=[call])
        )

    answer = ask(CODING, script)
    assert told in answer.text and answer.steps[0].failed
    assert executed == []


def test_at_the_turn_limit_the_model_is_asked_to_answer(ask):
    def script(seen):
        if seen.results and ANSWER_NOW in seen.results[-1]:
            return "12"
        return Say(calls=[("get_order", {"id": "A-1"})])

    answer = ask(LOOKUP, script, "--max-turns", 3)
    assert (answer.text, len(answer.steps)) == ("12", 3)


def test_a_model_that_never_stops_calling_still_ends_its_row(ask, executed):
    answer = ask(CODING, coder(*map(str, range(99))), "--max-turns", 2)
    assert (answer.problem, answer.text, answer.stop) == (None, "", "end")
    assert executed == ["0", "1"]
    assert len(ask.server.calls) == 4 and "Not run" in answer.steps[-1].output


def test_the_items_time_ends_its_tool_use(ask, executed):
    script = coder("while True: pass", "'too late'", then=lambda seen: seen.results[0])
    answer = ask(CODING, script, "--step-seconds", 0.3, "--item-seconds", 0.2)
    assert "time limit of 0.3 seconds" in answer.text and ANSWER_NOW in answer.text
    assert executed == ["while True: pass"]


def test_a_call_that_the_token_limit_cut_off_is_not_run(ask, executed):
    answer = ask(CODING, lambda _: Say("So", calls=[("python", {"code": "1"})], stop="length"))
    assert answer.cut_off and executed == []


def test_a_resumed_row_repeats_no_step_and_no_call(ask, executed):
    step = "import random; random.random()"
    failed = ask(CODING, coder(step, then=lambda _: refuse("chat", 500)), status=1)
    assert failed.problem == "request_failed"
    shown = see(ask.server.calls[1]).results[0]

    answer = ask(CODING, coder(step, then=lambda seen: seen.results[0]))
    assert answer.text == shown
    assert executed == [step] and len(ask.server.calls) == 3


def test_a_resumed_row_rebuilds_its_state_for_a_new_step(ask, executed):
    steps, limit = ("n = 41", "while True: pass"), ("--step-seconds", 1)
    ask(CODING, coder(*steps, then=lambda _: refuse("chat", 500)), *limit, status=1)
    executed.clear()

    answer = ask(CODING, coder(*steps, "n + 1", then=lambda seen: seen.results[-1]), *limit)
    assert answer.text == "42"
    assert executed == ["n = 41", "n + 1"]  # a step that was undone left nothing to rebuild


def test_equal_prompts_with_different_files_get_their_own_steps(cli, serve, write_items, executed):
    for number in "12":
        Path(number).mkdir()
        Path(number, "data.csv").write_text(number)
    items = write_items([{**CODING, "attached_file": f"{number}/data.csv"} for number in "12"])
    script = coder("print(open('/mnt/data/data.csv').read())", then=lambda seen: seen.results[0])
    server = serve(speak(script))
    cli("run", items, *model_options("chat", server), "--name", "run", "--answers-only")
    with Store.open(None) as store:
        assert [row.answer.text for row in store.result("run").rows] == ["1", "2"]
    assert see(server.calls[0]).text == "Work it out.\n\nAttached file: /mnt/data/data.csv"


@given(st.sampled_from(["", "https://host.example/", "../", "x://["]), st.text(max_size=300))
def test_any_attachment_gets_a_plain_file_name(start, rest):
    name = file_name(start + rest)
    assert name.isprintable() and "/" not in name and not name.startswith(".")
    assert 0 < len(name.encode()) <= 255


def test_an_attachment_is_named_as_its_link_reads():
    assert file_name("https://host.example/a/My%20Data.xlsx?download=1#top") == "My Data.xlsx"


def test_without_a_sandbox_the_row_is_skipped_before_any_call(ask):
    answer = ask(CODING, coder("1"), "--sandbox", "none")
    assert answer.problem == "skipped" and "Install bubblewrap" in answer.reason
    assert ask.server.calls == []


@pytest.mark.parametrize("capability", ["Tool Use", "tool use & reasoning"])
def test_a_model_without_tools_skips_tool_rows_only(capability):
    with Store.open(None, create=True) as store:
        loop = ToolLoop(store, Access(sandbox="none"))
        loop.check(Item("1", "Hi", capability="Coding & Reasoning"), Accepts())
        with pytest.raises(RowSkipped, match="cannot call tools"):
            loop.check(Item("1", "Hi", capability=capability), Accepts())
