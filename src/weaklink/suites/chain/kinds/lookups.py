"""Tool Use: facts that only the item's tools can give. No item needs more than eight calls."""

from collections.abc import Mapping

from weaklink.records import Json
from weaklink.suites.chain.draws import Draws
from weaklink.suites.chain.problems import PEOPLE, Brief, Problem, number

_PRODUCTS = ("kettle", "toaster", "blender", "lamp", "heater", "router", "monitor", "speaker")


def _tool(name: str, description: str, parameter: str, results: Mapping[str, Json]) -> Json:
    rows = [{"arguments": {parameter: key}, "result": results[key]} for key in sorted(results)]
    parameters = {parameter: f"The {parameter.replace('_', ' ')}, exactly as written."}
    return {"name": name, "description": description, "parameters": parameters, "rows": rows}


def _ids(draw: Draws, prefix: str, count: int) -> list[str]:
    return [f"{prefix}-{n}" for n in draw.sample(range(1000, 10000), count)]


def orders(brief: Brief, answer: int) -> Problem:
    draw = brief.draw
    product, *others = draw.sample(_PRODUCTS, 3)
    ids = _ids(draw, "ORD", 5)

    def order(units: int, status: str = "delivered") -> Json:
        returned = draw.between(0, 4) if brief.hard and status == "delivered" else 0
        lines = [{"product": product, "units": units + returned, "returned": returned}]
        lines += [{"product": name, "units": draw.between(2, 40), "returned": 0} for name in others]
        return {"status": status, "lines": draw.shuffled(lines)}

    shares = draw.split(answer, {"easy": 1, "medium": 2, "hard": 3}[brief.difficulty])
    placed = [*map(order, shares), order(draw.between(2, 40), "cancelled")]
    fetch = _tool(
        "get_order", "Fetches an order.", "order_id", dict(zip(ids, placed, strict=False))
    )
    if brief.easy:
        text = f"Use the tools. How many units of the {product} are in order {ids[0]}?"
        return Problem(text, number(answer), tools=(fetch,))
    email = f"{draw.pick(PEOPLE).lower()}{draw.between(100, 999)}@example.com"
    listed, pages = draw.shuffled(ids[: len(placed)]), _ids(draw, "PAGE", 2)
    cut = 2 if brief.hard else len(listed)
    history: dict[str, Json] = {pages[0]: {"orders": listed[:cut], "next_page": None}}
    if brief.hard:
        history[pages[0]]["next_page"] = pages[1]
        history[pages[1]] = {"orders": listed[cut:], "next_page": None}
    tools = (
        _tool("find_customer", "Finds a customer.", "email", {email: {"history_page": pages[0]}}),
        _tool("list_orders", "Lists one page of a customer's orders.", "page_id", history),
        fetch,
    )
    text = (
        f"Use the tools. How many units of the {product} has the customer {email} received and "
        "not returned?"
    )
    return Problem(text, number(answer), tools=tools)


def escalation(brief: Brief, answer: int) -> Problem:
    draw = brief.draw
    ids, names = _ids(draw, "EMP", 7), draw.sample(PEOPLE, 7)
    extensions = draw.sample([n for n in range(2, 100) if n != answer], len(ids))
    hops = {"easy": 0, "medium": 1, "hard": draw.between(4, 5)}[brief.difficulty]
    extensions[hops] = answer
    amount = draw.between(20, 90) * 100
    staff: dict[str, Json] = {}
    for at, (id_, name, extension) in enumerate(zip(ids, names, extensions, strict=True)):
        away = brief.hard and at < hops and draw.chance(0.4)
        enough = at >= hops or away
        following = ids[at + 1] if at + 1 < len(ids) else None
        staff[id_] = {
            "name": name,
            "extension": extension,
            "approval_limit": amount
            + 100 * (draw.between(0, 9) if enough else -draw.between(1, 9)),
            "on_leave": away,
            "deputy": following
            if away
            else draw.pick([i for i in ids if i not in (id_, following)]),
            "manager": ids[-1] if away else following,
        }
    fetch = _tool("get_employee", "Fetches an employee's record.", "employee_id", staff)
    if brief.easy:
        text = f"Use the tools. What is the phone extension of employee {ids[0]}?"
        return Problem(text, number(answer), tools=(fetch,))
    (ticket,) = _ids(draw, "REQ", 1)
    request = {ticket: {"amount": amount, "assigned_to": ids[0]}}
    text = (
        "Use the tools. A purchase request goes first to the employee it is assigned to. Anyone "
        "on leave passes it to their deputy. Anyone else approves it if their approval limit is at "
        "least its amount, and otherwise passes it to their manager. What is the phone extension "
        f"of the person who approves {ticket}?"
    )
    tools = (_tool("get_request", "Fetches a purchase request.", "request_id", request), fetch)
    return Problem(text, number(answer), tools=tools)


def catalogue(brief: Brief, answer: int) -> Problem | None:
    draw = brief.draw
    kit, unit, old, new, shared, single = _ids(draw, "PRT", 6)

    def assembly(*components: tuple[str, int]) -> Json:
        return {"components": draw.shuffled([{"part": p, "quantity": n} for p, n in components])}

    a, b, c, d = (draw.between(1, 3) for _ in range(4))
    shared_grams, new_grams = draw.between(1, 9), draw.between(1, 9)
    parts: dict[str, Json]
    if brief.easy:
        kit, rest, parts = single, 0, {}
    elif not brief.hard:
        rest = (a + 1) * shared_grams
        parts = {kit: assembly((shared, a + 1), (single, 1))}
    else:
        rest = a * (b * new_grams + c * shared_grams) + d * shared_grams
        parts = {
            kit: assembly((unit, a), (shared, d), (single, 1)),
            unit: assembly((old, b), (shared, c)),
            old: {"grams": new_grams + draw.between(1, 5), "replaced_by": new},
            new: {"grams": new_grams},
        }
    if rest >= answer:
        return None
    parts |= {shared: {"grams": shared_grams}, single: {"grams": answer - rest}}
    text = f"Use the tools. How many grams does part {kit} weigh?"
    if not brief.easy:
        text += (
            " An assembly weighs as much as its components, and a part that has been replaced is "
            "never used: its replacement is."
        )
    fetch = _tool("get_part", "Fetches a part's weight, or its components.", "part_id", parts)
    return Problem(text, number(answer), tools=(fetch,))
