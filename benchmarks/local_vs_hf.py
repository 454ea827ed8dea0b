"""Greedy answers and CPU time of local/ and hf/ on the same MixEval questions.

python benchmarks/local_vs_hf.py DATA [--questions 40] [--model NAME]

DATA is the folder that holds mixeval/mixeval-<version>/. This needs the hf extra.
"""

import argparse
import asyncio
import multiprocessing
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from weaklink.models.local import DEFAULT_MODEL
from weaklink.models.registry import open_adapter
from weaklink.records import Message, Reply, Request
from weaklink.settings import Model
from weaklink.suites.asking import chat_messages, default_max_tokens
from weaklink.suites.registry import load_suite
from weaklink.suites.sampling import work_order

GREETING = Request((Message("user", "Hello"),), max_tokens=1)


@dataclass
class Measured:
    replies: list[Reply]
    loading_cpu: float
    answering_cpu: float
    peak_megabytes: float


async def answer(model: str, requests: list[Request]) -> Measured:
    adapter = open_adapter(Model(model))
    await adapter.generate(GREETING)
    loaded = time.process_time()
    slots = asyncio.Semaphore(adapter.default_concurrency)

    async def ask(request: Request) -> Reply:
        async with slots:
            return await adapter.generate(request)

    replies = await asyncio.gather(*map(ask, requests))
    await adapter.close()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return Measured(replies, loaded, time.process_time() - loaded, megabytes)


def measure(model: str, requests: list[Request]) -> Measured:
    # Otherwise PyTorch's idle threads spin, which would flatter local/.
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    return asyncio.run(answer(model, requests))


def in_new_process(model: str, requests: list[Request]) -> Measured:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, model, requests).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=40)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()

    items = load_suite("mixeval", data=options.data / "mixeval").items
    sample = [items[at] for at in work_order(items, seed=0)[: options.questions]]
    limit = default_max_tokens(sample, in_process=True)
    requests = [Request(tuple(chat_messages(item)), limit, temperature=0) for item in sample]

    in_new_process(f"local/{options.model}", [])  # the download and conversion are not measured
    local, hf = (in_new_process(f"{p}/{options.model}", requests) for p in ("local", "hf"))
    for name, run in (("local/", local), ("hf/", hf)):
        read = sum(reply.usage.input for reply in run.replies)
        written = sum(reply.usage.output for reply in run.replies)
        print(
            f"{name:7}{run.loading_cpu:.1f} CPU s to load, {run.answering_cpu:.1f} to answer, "
            f"{run.peak_megabytes:.0f} MB; {read} tokens read, {written} written"
        )
    same = sum(a.text == b.text for a, b in zip(local.replies, hf.replies, strict=True))
    whole = (local.loading_cpu + local.answering_cpu) / (hf.loading_cpu + hf.answering_cpu)
    print(f"Same answer on {same} of {len(requests)}")
    print(f"CPU ratio {whole:.2f}; {local.answering_cpu / hf.answering_cpu:.2f} without loading")


if __name__ == "__main__":
    main()
