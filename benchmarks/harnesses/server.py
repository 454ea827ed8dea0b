"""A Chat Completions server on loopback that answers the benchmark's sums. Prints its port."""

import argparse
import asyncio
import random
import re

from aiohttp import web


async def serve(latency: float, faults: bool, seed: int) -> None:
    generator = random.Random(seed)

    async def answer(request: web.Request) -> web.Response:
        body = await request.json()
        await asyncio.sleep(latency)
        luck = generator.random() if faults else 1
        if luck < 0.10:
            error = {"error": {"message": "Slow down", "code": "rate_limit_exceeded"}}
            return web.json_response(error, status=429, headers={"Retry-After": "1"})
        if luck < 0.15:
            return web.json_response({"error": {"message": "Internal error"}}, status=500)
        question = str(body["messages"][-1]["content"])
        total = sum(map(int, re.findall(r"(\d+) crates", question)))
        text = str(total)
        if "square yard" in question:
            text = rf"$\boxed{{x^2 + {2 * total}x + {total * total}}}$"
        if "more simply" in question:
            text = rf"$\boxed{{{2 * total}\sin(x)\cos(x)}}$"
        message = {"role": "assistant", "content": text}
        return web.json_response(
            {
                "id": "reply",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 80, "completion_tokens": 3, "total_tokens": 83},
            }
        )

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.sleep(3600)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0)
    parser.add_argument("--faults", action="store_true", help="10%% 429s and 5%% 500s")
    parser.add_argument("--seed", type=int, default=0)
    asyncio.run(serve(**vars(parser.parse_args())))
