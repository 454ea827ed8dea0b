"""Names may be added, and `python -m promises.make` then pins them. None may be lost."""

from promises import surface


def lost(kind, today):
    assert surface.promised(kind)
    return sorted(surface.promised(kind).difference(today))


def test_the_api_keeps_its_names_and_parameters():
    assert lost("api", surface.api()) == []


def test_each_command_keeps_its_flags():
    assert lost("flags", surface.flags()) == []


def test_each_command_keeps_its_json_keys(cli, server):
    assert {name for name, _ in surface.commands()} <= set(surface.EXAMPLES)
    assert lost("json", surface.json_keys(lambda words: cli(*words).json)) == []
