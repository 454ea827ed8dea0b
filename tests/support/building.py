"""Stand-ins for the building commands' tests: an embedder, and models' results."""

import csv
import json
import re
import zlib
from pathlib import Path

import numpy as np


def word_vector(text):
    """The sum of a fixed random vector for each word, so texts that share words are near."""
    words = re.findall(r"\w+", text.lower()) or [""]
    vector = sum(np.random.default_rng(zlib.crc32(w.encode())).normal(size=48) for w in words)
    return vector / np.linalg.norm(vector)


def embeddings(call):
    """The script of an OpenAI-compatible embeddings server."""
    texts = enumerate(call.body["input"])
    return {"data": [{"index": at, "embedding": word_vector(text).tolist()} for at, text in texts]}


def embedder_options(server):
    return ["--embedder", "words", "--embedder-base-url", server.url]


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def write_matrix(ids, scores, path="matrix.csv"):
    """The models are called m0, m1 and so on. NaN is left blank."""
    with Path(path).open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *(f"m{number}" for number in range(len(scores[0])))])
        for id, row in zip(ids, scores, strict=True):
            writer.writerow([id, *("" if np.isnan(score) else score for score in row)])
    return path


def simulated_results(sources, models, seed=0):
    """1 or 0 for each item and model. Sources differ in difficulty, and later models are abler."""
    rng = np.random.default_rng(seed)
    groups = np.unique(sources, return_inverse=True)[1]
    count = groups.max() + 1
    easiness = np.linspace(-0.5, 2, count)[groups] + rng.normal(0, 1.5, len(groups))
    abilities = np.linspace(-1.5, 1.5, models) + rng.normal(0, 0.3, (count, models))
    logits = rng.uniform(0.6, 1.4, (len(groups), 1)) * abilities[groups] + easiness[:, None]
    return (rng.logistic(size=logits.shape) < logits).astype(float)


def questions(sources):
    return [
        {
            "id": f"q{at}",
            "prompt": f"On {source}, question {at}?",
            "target": "yes",
            "source": source,
        }
        for at, source in enumerate(sources)
    ]


def answering(scores):
    """The script of a model whose results on `questions` are these."""
    return lambda call: "yes" if scores[int(re.search(r"question (\d+)", call.text)[1])] else "no"
