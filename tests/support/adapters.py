"""Single attempts at an adapter, with no engine around it."""

import asyncio

import pytest

from weaklink.models.base import Fault
from weaklink.models.registry import open_adapter
from weaklink.records import Message, Request


def request(*messages, max_tokens=100, **settings):
    return Request(messages or (Message("user", "Which?"),), max_tokens, **settings)


def ask(model, asked=None, *, dropped=()):
    async def once():
        adapter = open_adapter(model)
        adapter.dropped.update(dropped)
        try:
            return await adapter.generate(asked or request())
        finally:
            await adapter.close()

    return asyncio.run(once())


def fault_of(model, asked=None, *, dropped=()):
    with pytest.raises(Fault) as raised:
        ask(model, asked, dropped=dropped)
    return raised.value
