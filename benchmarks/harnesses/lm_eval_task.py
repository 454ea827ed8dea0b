"""The same job for lm-evaluation-harness. Run by compare.py in an environment of its own."""

import json
import sys

from lm_eval import simple_evaluate

items_file, url, concurrency = sys.argv[1:]
task = {
    "task": "sums",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": items_file}},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "prompt",
    "doc_to_target": "target",
    "generation_kwargs": {"until": []},
    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
}
results = simple_evaluate(
    model="local-chat-completions",
    model_args={
        "model": "m",
        "base_url": f"{url}/chat/completions",
        "num_concurrent": int(concurrency),
        "tokenized_requests": False,
    },
    tasks=[task],
    apply_chat_template=True,
)
print(json.dumps({"score": 100 * results["results"]["sums"]["exact_match,none"]}))
