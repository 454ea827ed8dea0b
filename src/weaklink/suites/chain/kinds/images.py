"""Image Recognition: read a chart, a table or a map. The pictures hold no English or Spanish."""

from weaklink.records import Json
from weaklink.suites.chain.problems import CITIES, LETTERS, Brief, Problem, number


def _years(brief: Brief, count: int) -> list[str]:
    start = brief.draw.between(2010, 2018)
    return [str(start + offset) for offset in range(count)]


def chart(brief: Brief, answer: int) -> Problem:
    draw = brief.draw
    size, series, top = {"easy": (3, 1, 10), "medium": (5, 2, 40), "hard": (9, 3, 20)}[
        brief.difficulty
    ]
    cities, years = draw.sample(CITIES, size), _years(brief, series)
    asked = draw.between(0, series - 1)
    if brief.easy:
        groups = [[answer], *([value] for value in draw.sample(range(1, top + 1), size - 1))]
        question = brief.say(
            f"How many shops are there in {cities[0]}?", f"¿Cuántas tiendas hay en {cities[0]}?"
        )
    else:
        count = draw.between(max(2, -(-answer // (top - 2))), min(size - 2, answer // 4))
        groups = [
            _leading_group(brief, value, asked, series)
            for value in draw.split(answer, count, 3, top)
        ]
        groups += [_trailing_group(brief, top, asked, series) for _ in range(size - count)]
        question = brief.say(
            f"Take the cities that had more shops in {years[asked]} than in any other year shown. "
            f"How many shops did they have in all in {years[asked]}?",
            f"Fíjate en las ciudades que en {years[asked]} tuvieron más tiendas que en cualquier "
            f"otro año del gráfico. ¿Cuántas tiendas sumaban en {years[asked]}?",
        )
    bars = draw.shuffled([[city, group] for city, group in zip(cities, groups, strict=True)])
    picture = {"type": "chart", "years": years, "bars": bars, "top": top, "figures": not brief.hard}
    opening = brief.say(
        "The chart shows a firm's shops by city.",
        "El gráfico muestra las tiendas de una cadena por ciudad.",
    )
    return Problem(f"{opening} {question}", number(answer), picture=picture)


def _leading_group(brief: Brief, value: int, asked: int, series: int) -> list[int]:
    group = [brief.draw.between(max(1, value - 6), value - 1) for _ in range(series)]
    group[asked] = value
    return group


def _trailing_group(brief: Brief, top: int, asked: int, series: int) -> list[int]:
    leader = brief.draw.pick([year for year in range(series) if year != asked])
    return _leading_group(brief, brief.draw.between(3, top), leader, series)


def table(brief: Brief, answer: int) -> Problem:
    draw = brief.draw
    height, width = {"easy": (3, 3), "medium": (6, 5), "hard": (14, 9)}[brief.difficulty]
    cities, years = draw.sample(CITIES, height), _years(brief, width)
    if brief.easy:
        shades = [[""] * width for _ in cities]
        row, column = draw.between(0, height - 1), draw.between(0, width - 1)
        counted = [(row, column)]
        question = brief.say(
            f"What is the figure for {cities[row]} in {years[column]}?",
            f"¿Qué cifra corresponde a {cities[row]} en {years[column]}?",
        )
    else:
        shades, counted = _shade(brief, height, width, min(answer // 3, 9 if brief.hard else 4))
        question = _ask_about_shades(brief)
    top = max(9, 2 * answer // len(counted))
    cells = [[draw.between(1, top) for _ in years] for _ in cities]
    for (row, column), value in zip(counted, draw.split(answer, len(counted)), strict=True):
        cells[row][column] = value
    picture = {"type": "table", "years": years, "cities": cities, "cells": cells, "shades": shades}
    opening = brief.say(
        "The table shows complaints by city and year.",
        "La tabla recoge las reclamaciones por ciudad y año.",
    )
    return Problem(f"{opening} {question}", number(answer), picture=picture)


def _shade(
    brief: Brief, height: int, width: int, count: int
) -> tuple[list[list[str]], list[tuple[int, int]]]:
    """Each cell's colour, and the `count` yellow cells that the question asks for."""
    draw = brief.draw
    rows = draw.sample(range(height), 5 if brief.hard else height)
    shades = []
    for row in range(height):
        blue, yellow = (1, 0) if row in rows else (draw.pick((0, 2, 2, 3)), draw.between(1, 2))
        colours = ["blue"] * blue + ["yellow"] * yellow
        shades.append(draw.shuffled(colours + [""] * (width - len(colours))))
    blank = [(row, column) for row in rows for column in range(width) if not shades[row][column]]
    counted = draw.sample(blank, count)
    for row, column in counted:
        shades[row][column] = "yellow"
    return shades, counted


def _ask_about_shades(brief: Brief) -> str:
    if not brief.hard:
        return brief.say(
            "What do the yellow cells add up to?", "¿Cuánto suman las casillas amarillas?"
        )
    return brief.say(
        "Take only the rows that have exactly one blue cell. What do their yellow cells add up to?",
        "Fíjate solo en las filas que tienen exactamente una casilla azul. ¿Cuánto suman sus "
        "casillas amarillas?",
    )


def road_map(brief: Brief, answer: int) -> Problem | None:
    draw = brief.draw
    height, width = {"easy": (2, 2), "medium": (2, 4), "hard": (4, 5)}[brief.difficulty]
    towns = draw.sample(LETTERS, height * width)
    longest = 9 if brief.easy else max(4, 2 * answer // (height + width - 2))
    roads: list[Json] = [
        {"ends": [a, b], "km": draw.between(1, longest), "closed": brief.hard and draw.chance(0.2)}
        for a in range(len(towns))
        for b in (a + 1, a + width)
        if b < len(towns) and (b == a + width or b % width)
    ]
    if brief.easy:
        road = draw.pick(roads)
        road["km"] = answer
        a, b = (towns[end] for end in road["ends"])
        question = brief.say(
            f"How long is the road that joins {a} and {b} directly?",
            f"¿Cuánto mide la carretera que une directamente {a} y {b}?",
        )
    elif _stretch(roads, len(towns), answer):
        question = brief.say(
            f"Dashed red roads, if any, are closed. How long is the shortest open route from "
            f"{towns[0]} to {towns[-1]}?",
            f"Las de trazo rojo discontinuo, si las hay, están cortadas. ¿Cuánto mide la ruta "
            f"transitable más corta de {towns[0]} a {towns[-1]}?",
        )
    else:
        return None
    opening = brief.say(
        "The map shows roads and their lengths in km.",
        "El mapa muestra carreteras y su longitud en km.",
    )
    picture = {"type": "map", "towns": towns, "width": width, "roads": roads}
    return Problem(f"{opening} {question}", number(answer), picture=picture)


def _stretch(roads: list[Json], towns: int, length: int) -> bool:
    """Makes the shortest route from the first town to the last this long, if that can be done."""
    distances = {0: 0}
    for _ in range(towns):
        for road in roads:
            for a, b in (road["ends"], road["ends"][::-1]):
                if a in distances and not road["closed"]:
                    through = distances[a] + road["km"]
                    distances[b] = min(distances.get(b, through), through)
    if towns - 1 not in distances:
        return False
    # Every route leaves the first town once, so changing its roads changes all routes alike.
    for road in roads:
        if 0 in road["ends"]:
            road["km"] += length - distances[towns - 1]
    return all(road["km"] > 0 for road in roads)
