"""The same job for Inspect AI. Run by compare.py in an environment of its own."""

import json
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match
from inspect_ai.solver import generate

items_file, url, concurrency = sys.argv[1:]
task = Task(json_dataset(items_file, FieldSpec(input="prompt")), solver=generate(), scorer=match())
(log,) = eval(
    task,
    model="openai-api/bench/m",
    model_base_url=url,
    max_connections=int(concurrency),
    display="none",
)
print(json.dumps({"score": 100 * log.results.scores[0].metrics["accuracy"].value}))
