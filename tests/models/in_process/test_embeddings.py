import numpy as np
import pytest

from support.checkpoints import byte_tokenizer, write_json, write_tokenizer
from support.server import error_reply
from weaklink.errors import WeaklinkError
from weaklink.models.embeddings import DEFAULT_EMBEDDER, open_embedder

NO_WAIT = {"Retry-After": "0"}


def test_the_default_model_puts_like_with_like_whatever_the_batch():
    texts = ["How do I bake bread?", "word " * 5000, "Share prices fell.", "", "A sourdough recipe"]
    embedder = open_embedder(None)

    vectors = embedder.embed([*texts, "half of \ud83d"])

    assert (vectors.shape, vectors.dtype) == ((6, 384), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[4] > 0.4 > 0.2 > vectors[0] @ vectors[2]
    assert np.allclose(vectors[:5], [embedder.embed([text])[0] for text in texts], atol=1e-5)
    assert embedder.identity.startswith(f"{DEFAULT_EMBEDDER}@")
    assert len(embedder.embed([])) == 0


@pytest.fixture
def encoder(transformers, tmp_path):
    config = transformers.BertConfig(
        vocab_size=258, hidden_size=24, num_hidden_layers=1, num_attention_heads=2
    )
    model = transformers.BertModel(config).eval()
    model.save_pretrained(tmp_path / "encoder")
    write_tokenizer(tmp_path / "encoder", byte_tokenizer())
    write_json(tmp_path / "encoder" / "sentence_bert_config.json", {"max_seq_length": 8})
    (tmp_path / "encoder" / "1_Pooling").mkdir()
    return model, tmp_path / "encoder"


@pytest.mark.parametrize(
    ("mode", "pool"),
    [
        ("mean_tokens", lambda s: s.mean(0)),
        ("cls_token", lambda s: s[0]),
        ("lasttoken", lambda s: s[-1]),
    ],
)
def test_a_folder_with_no_onnx_file_is_pooled_and_cut_as_it_says(encoder, mode, pool):
    import torch

    model, folder = encoder
    write_json(folder / "1_Pooling" / "config.json", {f"pooling_mode_{mode}": True})
    texts = ["cat", "a much longer text"]

    vectors = open_embedder(str(folder)).embed(texts)

    for text, vector in zip(texts, vectors, strict=True):
        states = model(torch.tensor([byte_tokenizer().encode(text).ids[:8]])).last_hidden_state
        expected = pool(states[0]).detach().numpy()
        assert np.allclose(vector, expected / np.linalg.norm(expected), atol=1e-5)


def test_a_model_with_layers_after_its_pooling_is_refused(encoder):
    _, folder = encoder
    write_json(folder / "modules.json", [{"type": "sentence_transformers.models.Dense"}])

    with pytest.raises(WeaklinkError, match="needs more than"):
        open_embedder(str(folder))


def by_length(call):
    rows = [{"index": at, "embedding": [len(t), 1]} for at, t in enumerate(call.body["input"])]
    return {"data": rows[::-1]}


def test_an_endpoint_is_asked_in_batches_and_again_after_a_fault(serve):
    faults = [error_reply(429, headers=NO_WAIT), error_reply(503, headers=NO_WAIT), None]
    server = serve(lambda call: faults.pop() if faults else by_length(call))

    vectors = open_embedder("small", base_url=server.url).embed(["x" * n for n in range(1, 71)])

    assert np.allclose(vectors[:, 0] / vectors[:, 1], range(1, 71))
    assert {(call.path, call.body["model"]) for call in server.calls} == {
        ("/v1/embeddings", "small")
    }
    assert len(server.calls) == 3 + 3


@pytest.mark.parametrize(
    ("script", "problem", "calls"),
    [
        (lambda call: error_reply(500, "Down", headers=NO_WAIT), "Down", 8),
        (lambda call: error_reply(404, "No such model"), "No such model", 1),
        (lambda call: {"data": [{"index": 0, "embedding": [1.0]}]}, "one vector for each", 1),
        (lambda call: {"choices": []}, "one vector for each", 1),
        (lambda call: {"data": [{"embedding": [0.0]}] * 2}, "empty vector", 1),
    ],
)
def test_a_failing_endpoint_gives_a_short_error(serve, script, problem, calls):
    server = serve(script)

    with pytest.raises(WeaklinkError, match=problem):
        open_embedder("small", base_url=server.url).embed(["a", "b"])
    assert len(server.calls) == calls


def test_the_key_goes_only_to_the_server_chosen_for_it_and_is_never_shown(serve, monkeypatch):
    with pytest.raises(WeaklinkError, match="OPENAI_API_KEY"):
        open_embedder("openai/small")
    stranger = serve(by_length)
    chosen = serve(lambda call: error_reply(401, f"Wrong: {call.headers['Authorization']}"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-of-the-user")
    monkeypatch.setenv("OPENAI_BASE_URL", chosen.url)

    open_embedder("openai/small", base_url=stranger.url).embed(["a"])
    with pytest.raises(WeaklinkError, match=r"Wrong: Bearer \[key\]"):
        open_embedder("openai/small").embed(["a"])

    assert "Authorization" not in stranger.calls[0].headers
