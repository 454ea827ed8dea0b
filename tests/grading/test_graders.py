"""The graders as a user meets them, through `import`."""

ROWS = [
    {"prompt": "Six times seven?", "target": "42", "response": "It is 42."},
    {"prompt": "Six times eight?", "target": "48", "response": "It is 41."},
    {"prompt": "Who wrote 1984?", "target": "George Orwell", "response": "Eric Blair"},
]


def judged_by(server):
    return "--judge", "openai/judge", "--judge-base-url", server.url


def test_auto_pays_the_judge_only_for_the_unsure(cli, serve, write_items):
    server = serve(lambda call: "A pen name. [[1.0]]")
    summary = cli("import", write_items(ROWS), "--name", "a", *judged_by(server), "--json").json
    assert round(summary["score"]) == 67
    assert ["Eric Blair" in call.text for call in server.calls] == [True]


def test_with_no_judge_the_unsure_are_counted(cli, write_items):
    summary = cli("import", write_items(ROWS), "--name", "a", "--json").json
    assert (round(summary["score"]), summary["unsure"]) == (33, 1)


def test_a_users_template_is_sent_and_a_bad_one_is_refused(cli, serve, write_items, tmp_path):
    server = serve(lambda call: "Score: 3.5/5")
    answers = write_items([{"prompt": "Write a poem.", "response": "Roses"}])
    command = ("import", answers, "--name", "a", *judged_by(server), "--judge-template", "own.txt")

    (tmp_path / "own.txt").write_text("Mine: {prompt}")
    assert "{response}" in cli(*command, status=2).err
    assert not server.calls

    (tmp_path / "own.txt").write_text("Mine: {prompt} {response}")
    assert round(cli(*command, "--json").json["score"], 3) == 62.875
    assert server.calls[0].text.startswith("Mine: Write a poem.")
