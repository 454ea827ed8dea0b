"""Real long stories and human reviews, in CrossEval's layout."""

import pytest

from support.wires import model_options


@pytest.fixture
def squality(shared):
    return shared / "crosseval" / "squality" / "prompts.csv"


def test_each_judge_request_holds_the_story_the_prompt_and_every_review(
    cli, serve, squality, read_csv
):
    model, judge = serve(lambda call: "A summary."), serve(lambda call: "Score: 3.5/5")
    summary = cli(
        *("run", "crosseval", "--data", squality, "--json"),
        *model_options("chat", model),
        *model_options("chat", judge, judge=True),
    ).json
    assert summary["outcomes"]["graded"] == len(judge.calls) == 100
    assert summary["score"] == pytest.approx(62.875)
    assert summary["groups"]["capability"]["Long Context"]["score"] == pytest.approx(62.875)

    asked, judged = [call.text for call in model.calls], [call.text for call in judge.calls]
    for row in read_csv(squality):
        story = (squality.parent / row["attached_file"]).read_text(encoding="utf-8").strip()
        prompt = row["prompt"].strip()
        assert any(prompt in text.partition(story)[2] for text in asked)
        [request] = [text for text in judged if row["response_1"].strip() in text]
        expected = [story, prompt]
        for response in ("response_1", "response_2", "response_3"):
            expected.append(row[response].strip())
            for rater in (f"{response}_human_1", f"{response}_human_2"):
                rating = f"{float(row[f'{rater}_rating']):g}"
                expected += [rating, row[f"{rater}_explanation"].strip()]
        for part in filter(None, [*expected, "A summary."]):  # in this order
            _, found, request = request.partition(part)
            assert found, (row["prompt_id"], part[:60])
