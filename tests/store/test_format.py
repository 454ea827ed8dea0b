import sqlite3
from contextlib import closing
from pathlib import Path

from support.sums import on, solve, sums
from weaklink.store import migrations

DATABASE = Path(".weaklink/weaklink.sqlite")


def query(sql):
    with closing(sqlite3.connect(DATABASE)) as database:
        return database.execute(sql).fetchall()


def test_an_older_store_is_migrated_whole_or_not_at_all(cli, serve, write_items, monkeypatch):
    before = cli("run", write_items(sums(3)), *on(serve(solve)), "--name", "a", "--json").json
    version = len(migrations.MIGRATIONS)

    def open_with(*statements, status):
        later = [*migrations.MIGRATIONS, statements]
        monkeypatch.setattr("weaklink.store.database.MIGRATIONS", later)
        return cli("show", "a", "--json", status=status)

    open_with("CREATE TABLE later (x)", "NOT SQL", status=2)
    assert query("PRAGMA user_version") == [(version,)]
    assert open_with("CREATE TABLE later (x)", status=0).json == before
    assert query("PRAGMA user_version") == [(version + 1,)]


def test_a_newer_store_is_refused_untouched(cli, serve, write_items):
    cli("run", write_items(sums(1)), *on(serve(solve)))
    query("PRAGMA user_version = 999")
    before = DATABASE.read_bytes()
    assert "Upgrade weaklink" in cli("list", status=2).err
    assert DATABASE.read_bytes() == before


def test_a_damaged_store_is_named(cli):
    DATABASE.parent.mkdir()
    DATABASE.write_text("not a database, " * 100)
    assert str(DATABASE) in cli("list", status=2).err


def test_reading_leaves_no_store_behind(cli):
    assert "weaklink run" in cli("show", "a", status=2).err
    assert not DATABASE.parent.exists()


def test_the_variable_chooses_the_store(cli, serve, write_items, monkeypatch):
    monkeypatch.setenv("WEAKLINK_STORE", "elsewhere")
    cli("run", write_items(sums(1)), *on(serve(lambda call: "half a pair: \ud83d")))
    monkeypatch.delenv("WEAKLINK_STORE")
    assert cli("list", "--json").json == []
    assert len(cli("list", "--store", "elsewhere", "--json").json) == 1
