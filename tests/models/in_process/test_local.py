import json
import os
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper

from support.checkpoints import ask, random_llama, request, write_json, write_safetensors
from weaklink.errors import WeaklinkError
from weaklink.models.local import decoder
from weaklink.models.registry import open_adapter
from weaklink.settings import Model

ASK = """
import sys
from support.checkpoints import ask, request
print(ascii(ask(sys.argv[1], request("What is the capital of France?"))[0].text))
assert not {"torch", "transformers"} & set(sys.modules)
"""


def ask_in_new_process(model, **variables):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **variables}
    command = [sys.executable, "-c", ASK, model]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def output_of(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return output


def identity(folder):
    return open_adapter(Model(f"local/{folder}")).identity


def test_the_default_model_answers_and_then_works_offline_without_pytorch():
    (reply,) = ask("local/", request("What is the capital of France?"))

    assert (reply.text, reply.stop) == ("The capital of France is Paris.", "end")
    assert reply.model_id.startswith("HuggingFaceTB/SmolLM2-135M-Instruct@")
    assert "is Paris" in output_of(ask_in_new_process("local/", HF_HUB_OFFLINE="1"))


def test_a_model_that_is_not_cached_says_so_offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))

    with pytest.raises(WeaklinkError, match=r"Could not download config.json .* give a folder"):
        open_adapter(Model("local/"))


def test_two_processes_can_convert_one_model_at_once(tmp_path, cache):
    model = f"local/{random_llama(tmp_path / 'model')}"

    first, second = map(output_of, [ask_in_new_process(model), ask_in_new_process(model)])

    assert first == second
    assert len(list(cache.glob("graphs/*/model.onnx"))) == 1


def test_the_graph_is_built_on_first_use_once_and_again_after_a_killed_build(tmp_path, cache):
    model = f"local/{random_llama(tmp_path / 'model')}"
    open_adapter(Model(model)).count_tokens("Hello")
    assert not cache.exists()

    replies = ask(model, request())
    (graph,) = cache.glob("graphs/*/model.onnx")
    built = graph.stat().st_mtime_ns
    assert ask(model, request()) == replies and graph.stat().st_mtime_ns == built

    graph.unlink()
    graph.with_name("model.data").write_bytes(b"half")
    assert ask(model, request()) == replies


def test_a_cache_that_cannot_be_written_is_named(tmp_path, cache):
    cache.write_text("a file in the way")

    (error,) = ask(f"local/{random_llama(tmp_path / 'model')}", request())

    assert isinstance(error, WeaklinkError) and "WEAKLINK_CACHE" in str(error)


def test_identity_and_answers_follow_the_weights_not_the_path_or_the_clock(tmp_path):
    folder = random_llama(tmp_path / "model")
    first, (before,) = identity(folder), ask(f"local/{folder}", request())
    write_json(folder / "results.json", {})
    assert identity(shutil.copytree(folder, tmp_path / "copy")) == first

    stat = (folder / "model.safetensors").stat()
    random_llama(folder, seed=1)
    os.utime(folder / "model.safetensors", ns=(stat.st_atime_ns, stat.st_mtime_ns))

    assert identity(folder) != first
    assert ask(f"local/{folder}", request())[0].text != before.text


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"model_type": "gemma2"}, "gemma2"),
        ({"rope_scaling": {"type": "yarn", "factor": 4}}, "yarn"),
        ({"rope_parameters": {"rope_type": "dynamic"}}, "dynamic"),
        ({"partial_rotary_factor": 0.5}, "partial"),
        ({"hidden_act": "gelu"}, "gelu"),
        ({"model_type": "qwen2", "use_sliding_window": True}, "sliding"),
        ({"quantization_config": {"bits": 4}}, "quantised"),
        ({"head_dim": 20}, "size 20"),
        ({"auto_map": {"AutoModel": "own.Model"}}, "code of its own"),
    ],
)
def test_what_the_graph_does_not_implement_is_refused(tmp_path, config, named):
    with pytest.raises(WeaklinkError, match=f"{named}.*--model hf/"):
        identity(random_llama(tmp_path / "model", **config))


def test_a_tensor_that_the_graph_would_ignore_is_refused(tmp_path, cache):
    folder = random_llama(tmp_path / "model", edit=lambda t: t.update({"model.sinks": np.ones(2)}))

    (error,) = ask(f"local/{folder}", request())

    assert "model.sinks" in str(error) and "hf/" in str(error)
    assert not list(cache.glob("graphs/*/*"))


@pytest.mark.parametrize(
    ("file", "kept"), [("model.safetensors", 9000), ("model.safetensors", 3), ("tokenizer.json", 9)]
)
def test_a_damaged_file_is_named(tmp_path, file, kept):
    path = random_llama(tmp_path / "model") / file
    path.write_bytes(path.read_bytes()[:kept])

    (error,) = ask(f"local/{path.parent}", request())

    assert isinstance(error, WeaklinkError) and str(path) in str(error)


def test_a_path_that_holds_no_model_is_named(tmp_path):
    for name, problem in [
        ("./missing", "not a folder"),
        (tmp_path, "no config.json"),
        ("a/b/c", "neither a folder nor a model"),
    ]:
        with pytest.raises(WeaklinkError, match=problem):
            identity(name)
    for content, problem in [("{", "not valid JSON"), ("[]", "JSON object")]:
        (tmp_path / "config.json").write_text(content)
        with pytest.raises(WeaklinkError, match=problem):
            identity(tmp_path)


def test_shards_give_the_same_answers(tmp_path):
    tensors = {}
    folder = random_llama(tmp_path / "model", edit=tensors.update)
    (whole,) = ask(f"local/{folder}", request())
    (folder / "model.safetensors").unlink()
    places = {name: f"part-{at % 2}.safetensors" for at, name in enumerate(tensors)}
    for shard in set(places.values()):
        write_safetensors(folder / shard, {n: t for n, t in tensors.items() if places[n] == shard})
    write_json(folder / "model.safetensors.index.json", {"weight_map": places})

    assert ask(f"local/{folder}", request())[0].text == whole.text


def test_a_small_cache_takes_fewer_rows_at_once_and_gives_the_same_answers(tmp_path, monkeypatch):
    model = f"local/{random_llama(tmp_path / 'model')}"
    sizes = (5, 9, 700, 20, 1500, 30, 7, 600, 8, 3, 4, 6)
    requests = [request(f"{size} " * (size // 4), 8 + size % 7) for size in sizes]
    roomy = ask(model, *requests)

    monkeypatch.setattr(decoder, "_CACHE_BYTES", 2**20)

    assert ask(model, *requests) == roomy


def export_like_optimum(built, target):
    """Gives the built graph the inputs and outputs of an exported one."""
    model = onnx.load(built)
    graph, types, describe = model.graph, onnx.TensorProto, helper.make_tensor_value_info
    for node in graph.node:
        node.input[:] = [name.replace("past.", "past_key_values.") for name in node.input]
    graph.node[-1].output[0] = "last"
    glue = onnx.parser.parse_graph("""glue () => () {
        one = Constant <value = int64[1] {1}> ()
        tokens = Identity (input_ids)
        lengths = ReduceSum <keepdims = 0> (attention_mask, one)
        positions = Sub (lengths, one)
        last_positions = Cast <to = 6> (positions)
        length = ReduceMax <keepdims = 0> (lengths)
        longest = Cast <to = 6> (length)
        logits = Unsqueeze (last, one)
    }""")
    graph.node.extend(glue.node)
    caches = [entry.name.removeprefix("past.") for entry in graph.input[3:]]
    del graph.input[:], graph.output[:]
    graph.input.extend(describe(n, types.INT64, [1, None]) for n in ("input_ids", "attention_mask"))
    graph.input.extend(
        describe(f"past_key_values.{name}", types.FLOAT, [1, 2, None, 16]) for name in caches
    )
    outputs = ["logits", *(f"present.{name}" for name in caches)]
    graph.output.extend(describe(name, types.FLOAT, None) for name in outputs)
    target.parent.mkdir()
    onnx.save(model, target)


def test_a_model_that_cannot_be_built_runs_from_its_own_onnx_file(tmp_path, cache):
    folder = random_llama(tmp_path / "model")
    requests = request(), request("several chunks " * 40)
    expected = [reply.text for reply in ask(f"local/{folder}", *requests)]
    (built,) = cache.glob("graphs/*/model.onnx")
    export_like_optimum(built, folder / "onnx" / "model.onnx")
    config = json.loads((folder / "config.json").read_text())
    write_json(folder / "config.json", config | {"model_type": "another"})

    assert [reply.text for reply in ask(f"local/{folder}", *requests)] == expected

    onnx.save(onnx.load(built), folder / "onnx" / "model.onnx")
    assert "not a float32 decoder" in str(ask(f"local/{folder}", request())[0])
