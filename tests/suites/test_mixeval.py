import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.sums import judged_by, on
from weaklink.suites import mixeval


def recorded(shared, pattern):
    files = sorted((shared / "mixeval" / "responses").glob(pattern))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("suite", "rows", "distinct"),
    [
        ("mixeval@2024-06-01", 4000, 3185),
        ("mixeval-hard@2024-06-01", 1000, 446),
        ("mixeval", 3995, 3189),
        ("mixeval-hard", 1000, 823),
    ],
)
def test_each_version_has_its_published_size(cli, shared, suite, rows, distinct):
    options = ("--data", shared / "mixeval", "--model", "vllm/m", "--dry-run", "--json")
    forecast = cli("run", suite, *options).json
    assert (forecast["rows"], forecast["distinct"]) == (rows, distinct)


@pytest.mark.parametrize(("suite", "rows"), [("mixeval", 4000), ("mixeval-hard", 1000)])
def test_the_text_sent_is_the_original_s(cli, serve, shared, suite, rows):
    gemma = recorded(shared, f"gemma*/{suite.replace('-', '_')}/*/*.jsonl")
    server = serve(lambda call: "A")
    cli("run", f"{suite}@2024-06-01", "--data", shared / "mixeval", *on(server))
    assert len(gemma) == rows
    assert {call.text for call in server.calls} == {row["formated_input"] for row in gemma}


def test_replaying_llama_on_hard_takes_a_third_of_the_calls_and_then_none(cli, serve, shared):
    said = {
        row["formated_input"]: row["response"] for row in recorded(shared, "llama*/*/*/*.jsonl")
    }
    model = serve(lambda call: said[call.text])
    judge = serve(lambda call: "[[A]]" if "\nA. " in call.text else "[[1]]")
    data = ("--data", shared / "mixeval")
    command = ("run", "mixeval-hard@2024-06-01", *data, *on(model), *judged_by(judge), "--json")
    first = cli(*command).json
    calls = len(model.calls) + len(judge.calls)
    assert len(model.calls) == 446 and calls <= 650
    assert cli(*command).json["score"] == first["score"]
    assert len(model.calls) + len(judge.calls) == calls


def test_a_changed_or_missing_copy_is_refused(cli, shared, tmp_path):
    command = ("run", "mixeval-hard", "--data", tmp_path, "--model", "vllm/m")
    assert "mixeval-2024-08-11/" in cli(*command, status=2).err
    folder = tmp_path / "mixeval-2024-08-11" / "mixeval-hard"
    folder.mkdir(parents=True)
    for file in (shared / "mixeval" / "mixeval-2024-08-11" / "mixeval-hard").iterdir():
        (folder / file.name).write_bytes(file.read_bytes().replace(b"TriviaQA", b"Trivia", 1))
    assert "checksum" in cli(*command, status=2).err


def test_it_is_downloaded_once_and_checked(cli, shared, tmp_path, monkeypatch):
    site = tmp_path / "site" / "mixeval-2024-08-11" / "mixeval-hard"
    site.mkdir(parents=True)
    (site / "free-form.json").write_text("{}")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    command = ("run", "mixeval-hard", "--model", "vllm/m", "--dry-run", "--json")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(mixeval, "SOURCE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("WEAKLINK_CACHE", str(tmp_path / "cache"))
        assert "checksum" in cli(*command, status=2).err
        for file in (shared / "mixeval" / "mixeval-2024-08-11" / "mixeval-hard").iterdir():
            shutil.copyfile(file, site / file.name)
        cli(*command)
        server.shutdown()
    assert cli(*command).json["rows"] == 1000


@pytest.mark.parametrize(
    ("item", "answer"),
    [
        ({"prompt": "What is 6 times 7?", "target": "42"}, " 42"),
        ({"prompt": "What is 6 times 7?", "target": "42", "source": "GSM8k"}, " It is 42."),
        ({"prompt": "Which is a fruit?", "options": ["oak", "pear"], "target": "B"}, " B"),
    ],
)
def test_a_base_model_gets_five_examples_and_is_cut_at_a_new_question(
    cli, serve, write_items, item, answer
):
    server = serve(lambda call: f"{answer}\n\nQuestion: What next?\nAnswer: A, or 9")
    summary = cli("run", write_items([item]), *on(server), "--base-model", "--json").json
    (call,) = server.calls
    assert call.path == "/v1/completions"
    assert call.text.count("Question: ") == 6 and call.text.endswith("\nAnswer:")
    assert (summary["score"], summary["unsure"]) == (100, 0)
