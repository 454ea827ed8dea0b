"""Docker and Podman, through a stand-in client. No engine is involved."""

import asyncio
import json
import sys

import pytest

from support.sandbox import bubblewrap
from weaklink.settings import Access
from weaklink.tools.sandbox import find_sandbox

# Notes its arguments, and runs those after the image in bubblewrap, as an engine would in an image.
CLIENT = """#!{python}
import json, os, sys
with open({log!r}, "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
if sys.argv[1] == "run":
    command = {start!r} + sys.argv[sys.argv.index("--") + 2 :]
    os.execve(command[0], command, {{}})
"""


@pytest.fixture(params=["docker", "podman"])
def client(request, tmp_path, monkeypatch):
    """Leaves only the stand-in on PATH. Gives its name, and a reader of its command lines."""
    log, path = tmp_path / "commands", tmp_path / request.param
    start = bubblewrap()._launcher.command("unused", ())
    path.write_text(CLIENT.format(python=sys.executable, log=str(log), start=start))
    path.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return request.param, lambda: list(map(json.loads, log.read_text().splitlines()))


def test_a_container_is_used_where_there_is_no_bubblewrap(client):
    kind, commands = client
    sandbox = find_sandbox(Access(sandbox_image="mine:1"))
    assert sandbox.kind == kind
    assert asyncio.run(sandbox.run_program("print(6 * 7)", seconds=30)) == "42\n"

    command = commands()[-1]
    options, image = command[: command.index("--")], command[command.index("--") + 1]
    assert image == "mine:1"
    assert {
        *("--rm", "--network=none", "--read-only", "--cap-drop=ALL", "--user=65534:65534"),
        *("--security-opt=no-new-privileges", "--pids-limit=128", "--pull=never"),
    } <= set(options)
    assert any(option.startswith("--memory=") for option in options)
    assert not any(option.startswith(("-v", "--volume", "--mount")) for option in options)
    # A variable without a value would be copied from the host.
    assert all(option.count("=") == 2 for option in options if option.startswith("--env"))


def test_a_container_that_is_still_busy_is_removed_by_name(client):
    _, commands = client
    sandbox = find_sandbox(Access())

    async def interrupt():
        with pytest.raises(TimeoutError):
            async with sandbox.session() as live, asyncio.timeout(0.2):
                await live.run("import time; time.sleep(50)", seconds=60)

    asyncio.run(interrupt())
    *_, started, removed = commands()
    assert removed == ["rm", "--force", started[1].removeprefix("--name=")]
