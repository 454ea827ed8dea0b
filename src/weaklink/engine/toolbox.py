"""The tools of one conversation. Each step is stored, so that a resumed run does not repeat it."""

import json
from dataclasses import asdict, dataclass
from time import monotonic

from weaklink.records import Item, Json, Step, StoredFile, ToolCall, ToolSpec, digest
from weaklink.store import Store
from weaklink.tools import lookup
from weaklink.tools.python import Notebook
from weaklink.tools.search import SEARCH, search


@dataclass(frozen=True)
class _Taken:
    step: Step
    seconds: float
    replay: bool = False  # it left variables or files that later code may need

    @classmethod
    def from_dict(cls, stored: Json) -> "_Taken":
        files = tuple(StoredFile(**file) for file in stored["step"]["files"])
        return cls(Step(**{**stored["step"], "files": files}), stored["seconds"], stored["replay"])


class Toolbox:
    def __init__(
        self, store: Store, item: Item, *, notebook: Notebook | None, search_url: str | None
    ) -> None:
        self._store, self._item = store, item
        self._notebook, self._search_url = notebook, search_url
        self.specs = lookup.tool_specs(item)
        if notebook or search_url:
            self.specs = (notebook.spec if notebook else SEARCH,)
        self.steps: list[Step] = []
        self.seconds = 0.0  # stored steps count too, so a resumed item meets its limit as before

    async def use(self, call: ToolCall, after: object) -> Step:
        """Take the step that follows `after`, or recall it. A bad call gets an error as text."""
        spec = next((spec for spec in self.specs if spec.name == call.name), None)
        if spec is None:
            names = ", ".join(spec.name for spec in self.specs) or "none"
            return self.refuse(call, f"Error: there is no tool {call.name!r}. Tools: {names}.")
        if self._item.tools:  # a table gives the same result each time, at no cost
            return self._add(Step(call.name, call.arguments, lookup.call_tool(self._item, call)))
        text = _sole_argument(call, spec)
        if text is None:
            example = json.dumps({spec.parameters["required"][0]: "..."})
            return self.refuse(call, f"Error: the arguments must be JSON of the form {example}.")
        # With other bytes behind a file's name, the requests are the same but the steps are not.
        key = digest(["step", after, text, self._notebook and self._notebook.fingerprint])
        if stored := self._store.recall(key):
            taken = _Taken.from_dict(stored)
            if self._notebook and taken.replay:
                self._notebook.ran_before(text)
        else:
            taken = await self._take(call.name, text)
            self._store.remember(key, asdict(taken))
        self.seconds += taken.seconds
        return self._add(taken.step)

    def refuse(self, call: ToolCall, reason: str) -> Step:
        return self._add(Step(call.name, call.arguments, reason, failed=True))

    async def aclose(self) -> None:
        if self._notebook:
            await self._notebook.close()

    def _add(self, step: Step) -> Step:
        self.steps.append(step)
        return step

    async def _take(self, tool: str, text: str) -> _Taken:
        if self._notebook is None:
            assert self._search_url
            start = monotonic()
            results = await search(self._search_url, text)
            return _Taken(Step(tool, text, results), monotonic() - start)
        ran, seconds = await self._notebook.run(text)
        files = tuple(
            StoredFile(name, self._store.files.put(data)) for name, data in ran.files.items()
        )
        return _Taken(Step(tool, text, ran.output, files, ran.failed), seconds, ran.limit is None)


def _sole_argument(call: ToolCall, spec: ToolSpec) -> str | None:
    try:
        # Not strict: models often write a program's line breaks without escaping them.
        text = json.loads(call.arguments, strict=False)[spec.parameters["required"][0]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    if not isinstance(text, str) or not text.strip():
        return None
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair
