"""Fills a chat template as transformers does. Templates come from strangers: Jinja is sandboxed."""

import json
from functools import lru_cache
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from weaklink.models.base import Fault
from weaklink.models.in_process.chat import template_messages, template_variables
from weaklink.models.in_process.runtimes import first_line, well_formed
from weaklink.records import Json, Request


def read_special_tokens(*settings_files: Json) -> dict[str, str]:
    """`bos_token` and its like. Later files win."""
    stated = (entry for settings in settings_files for entry in settings.items())
    return {
        name: token["content"] if isinstance(token, dict) else token
        for name, token in stated
        if name.endswith("_token") and isinstance(token, str | dict)
    }


def fill_template(templates: dict[str, str], request: Request, special: dict[str, str]) -> str:
    source = templates.get("tool_use") if request.tools else None
    variables = {**special, "documents": None, **template_variables(request)}
    try:
        template = _compile(source or templates["default"])
        return well_formed(template.render(variables, messages=template_messages(request)))
    except Exception as error:  # a template is a program, and can fail in any way
        raise Fault("rejected", f"The model's chat template failed: {first_line(error)}") from error


@lru_cache(maxsize=8)
def _compile(source: str) -> Template:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _GenerationTag]
    )
    environment.filters["tojson"] = _to_json
    environment.globals["raise_exception"] = _raise_exception
    return environment.from_string(source)


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's text for training. Here it only holds that text."""

    tags = {"generation"}  # noqa: RUF012 - as Jinja declares it

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _to_json(value: Any, **options: Any) -> str:
    """Jinja's own filter escapes HTML and sorts keys, which models were not trained on."""
    return json.dumps(value, **{"ensure_ascii": False, **options})


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)
