"""A small suite of sums, and a model that can do them."""

import re


def sums(count, **fields):
    return [
        {"id": f"s{n}", "prompt": f"What is {n} plus 1000?", "target": str(n + 1000), **fields}
        for n in range(count)
    ]


def number_asked(call):
    return int(re.findall(r"What is (\d+) plus", call.text)[-1])


def solve(call):
    return str(number_asked(call) + 1000)


def solve_evens(call):
    return solve(call) if number_asked(call) % 2 == 0 else "7"


def on(server, name="m"):
    """The options that make `server` the model."""
    return ("--model", f"openai/{name}", "--base-url", server.url)


def judged_by(server, name="j"):
    return ("--judge", f"openai/{name}", "--judge-base-url", server.url)
