"""The kinds of task for each single capability."""

from weaklink.suites.chain.kinds import (
    correspondence,
    documents,
    editing,
    expenses,
    images,
    logic,
    lookups,
    notes,
    planning,
    quantities,
    repairing,
    tracing,
    writing,
)
from weaklink.suites.chain.problems import Kind

_LANGUAGE = (
    Kind("Notices", notes.notice, ("easy",)),
    Kind("Correspondence", correspondence.booking, ("medium", "hard")),
    Kind("Records", expenses.claims, ("medium", "hard")),
    Kind("Instructions", editing.packing_list, ("medium", "hard")),
)

KINDS: dict[str, tuple[Kind, ...]] = {
    "English": (Kind("Staff notes", notes.staff), *_LANGUAGE),
    "Reasoning": (
        Kind("Quantities", quantities.stock),
        Kind("Scheduling", planning.schedule),
        Kind("Optimising", planning.cheapest),
        Kind("Logic", logic.interviews, ("medium", "hard")),
    ),
    "Coding": (
        Kind("Tracing code", tracing.program),
        Kind("Repairing code", repairing.pipeline),
        Kind("Writing code", writing.tariff),
    ),
    "Image Recognition": (
        Kind("Charts", images.chart),
        Kind("Tables", images.table),
        Kind("Diagrams", images.road_map),
    ),
    "Tool Use": (
        Kind("Order history", lookups.orders),
        Kind("Escalation", lookups.escalation),
        Kind("Parts catalogue", lookups.catalogue),
    ),
    "Long Context": (
        Kind("Minutes", documents.minutes),
        Kind("Code base", documents.code_base),
        Kind("Logs", documents.log),
    ),
    "Spanish": _LANGUAGE,
}
