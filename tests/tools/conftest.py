import pytest

from support.wires import model_options, speak
from weaklink.store import Store


@pytest.fixture
def ask(cli, serve, write_items):
    """Answers one item with a scripted model, and gives its stored answer.

    Calling it again resumes the run on the same server, with the new script.
    """
    server = serve(None)

    def run(item, script, *options, wire="chat", status=0):
        server.script = speak(script)
        cli(
            *("run", write_items([item]), *model_options(wire, server), "--name", "run"),
            *("--answers-only", "--sandbox", "bubblewrap", "--attempts", 1, *options),
            status=status,
        )
        with Store.open(None) as store:
            return store.result("run").rows[0].answer

    run.server = server
    return run
