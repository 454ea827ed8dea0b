"""Solvers that need a picture, tools or a document."""

import heapq
import re
from functools import cache
from types import SimpleNamespace

from support.chain_solvers.reading import find, has, named, numbers


def chart(text, shown):
    bars = dict(shown.picture["bars"])
    if cities := named(bars, text):
        (value,) = bars[cities[0]]
        return value
    at = shown.picture["years"].index(str(numbers(text)[0]))
    assert all(values.count(max(values)) == 1 for values in bars.values())
    return sum(values[at] for values in bars.values() if values[at] == max(values))


def table(text, shown):
    picture = shown.picture
    if cities := named(picture["cities"], text):
        row = picture["cells"][picture["cities"].index(cities[0])]
        return row[picture["years"].index(str(numbers(text)[0]))]
    return sum(
        cell
        for cells, shades in zip(picture["cells"], picture["shades"], strict=True)
        if shades.count("blue") == 1 or not has("blue|azul", text)
        for cell, shade in zip(cells, shades, strict=True)
        if shade == "yellow"
    )


def road_map(text, shown):
    start, goal = re.findall(r"\b[A-Z]\b", text)
    km = {}
    for road in shown.picture["roads"]:
        a, b = (shown.picture["towns"][end] for end in road["ends"])
        if not road["closed"]:
            km[a, b] = km[b, a] = road["km"]
    if has("direct", text):
        return km[start, goal]
    queue, reached = [(0, start)], set()
    while queue[0][1] != goal:
        distance, town = heapq.heappop(queue)
        reached.add(town)
        for (a, b), length in km.items():
            if a == town and b not in reached:
                heapq.heappush(queue, (distance + length, b))
    return queue[0][0]


def orders(text, shown):
    if has("in order", text):
        ids, page = [find(r"(ORD-\d+)", text)], None
    else:
        ids, page = [], shown.call("find_customer", find(r"(\S+@\S+)", text))["history_page"]
    while page:
        listing = shown.call("list_orders", page)
        ids, page = ids + listing["orders"], listing["next_page"]
    return sum(
        line["units"] - line["returned"]
        for order in (shown.call("get_order", id_) for id_ in ids)
        for line in order["lines"]
        if order["status"] == "delivered" and line["product"] == find(r"units of the (\w+)", text)
    )


def extension(text, shown):
    if not has("REQ-", text):
        return shown.call("get_employee", find(r"(EMP-\d+)", text))["extension"]
    request = shown.call("get_request", find(r"(REQ-\d+)", text))
    person = shown.call("get_employee", request["assigned_to"])
    while person["on_leave"] or person["approval_limit"] < request["amount"]:
        person = shown.call("get_employee", person["deputy" if person["on_leave"] else "manager"])
    return person["extension"]


def weight(text, shown):
    @cache
    def grams(id_):
        part = shown.call("get_part", id_)
        if "replaced_by" in part:
            return grams(part["replaced_by"])
        return part.get("grams") or sum(
            c["quantity"] * grams(c["part"]) for c in part["components"]
        )

    return grams(find(r"(PRT-\d+)", text))


def headcount(text, shown):
    project, count = find(r"appears as (\w+ \w+)", text), None
    for line in shown.document.splitlines():
        if project not in line:
            continue
        if has("set the headcount", line):
            assert count is None
            (count,) = numbers(line)
        elif has("was agreed", line):
            count += numbers(line)[0] * (1 if "gains" in line else -1)
        elif has("from now on", line):
            project = find(r"as (\w+ \w+)\.", line)
    return count


def shipped(text, shown):
    customer = re.escape(find(r"customer (\S+)", text))
    total = 0
    for order in re.findall(rf"order (\d+) placed by customer {customer} ", shown.document):
        *earlier, outcome = re.findall(rf" order {order} (.*)", shown.document)
        assert outcome in ("shipped", "cancelled")
        total += numbers(" ".join(earlier))[-1] if outcome == "shipped" else 0
    return total


def setting(text, shown):
    """Really imports the modules."""
    _, *pieces = re.split(r"^# File: (\w+)\.py$", shown.document, flags=re.M)
    files = dict(zip(pieces[::2], pieces[1::2], strict=True))

    @cache
    def load(module):
        scope = {"__builtins__": {"__import__": lambda name, *_: load(name)}}
        exec(files[module], scope)
        return SimpleNamespace(**scope)

    module, name = find(r"`(.*)`", text).split(".")
    return getattr(load(module), name)
