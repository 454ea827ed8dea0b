"""Item files in each of the ways that pandas saves a table."""

import json
from pathlib import Path

import pytest

from weaklink.records import Item
from weaklink.suites import load_suite

pandas = pytest.importorskip("pandas", reason="needs pandas")

ROWS = [
    {"id": "a", "prompt": "Capital of France?", "target": ["Paris", "Lutèce"]},
    {"id": "b", "prompt": "Pick\ngreen.", "options": ["red", "it's green"], "target": ["B"]},
]
ITEMS = [
    Item("a", "Capital of France?", target=("Paris", "Lutèce")),
    Item("b", "Pick\ngreen.", options=("red", "it's green"), target=("B",)),
]


def saved_three_times(frame):
    frame.to_csv("items")
    for _ in range(2):
        pandas.read_csv("items").to_csv("items")


def dumped(*values):
    Path("items").write_text("\n".join(map(json.dumps, values)))


WAYS = {
    "csv with three row counters": saved_three_times,
    "json by column": lambda frame: frame.to_json("items"),
    "json by column, with the ids as labels": lambda frame: frame.set_index("id").to_json("items"),
    "json split": lambda frame: frame.to_json("items", orient="split"),
    "lists of cells": lambda frame: dumped(frame.to_dict("list")),
    "records with NaN for no options": lambda frame: dumped(*frame.to_dict("records")),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_gives_the_same_items(way):
    WAYS[way](pandas.DataFrame(ROWS))
    assert list(load_suite(Path("items")).items) == ITEMS


def test_conversations_and_lettered_options_in_a_csv():
    turns = [{"role": "user", "content": "What's green?"}]
    row = {"messages": turns, "options": {"A": "snow", "B": "grass"}, "target": "B"}
    pandas.DataFrame([row]).to_csv("items.csv")
    [item] = load_suite("items.csv").items
    assert (list(item.messages), item.options) == (turns, ("snow", "grass"))
