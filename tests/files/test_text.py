import gzip
from pathlib import Path

import pytest

from weaklink.errors import WeaklinkError
from weaklink.files import limits
from weaklink.files.text import decode, read_lines, read_text
from weaklink.files.writing import check_writable, write_json, write_table, write_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Łódź", "utf-8"),
        ("Łódź", "utf-8-sig"),
        ("Łódź", "utf-16"),
        ("Where is Łódź?", "utf-16-le"),
        ("Łódź", "utf-32"),
        ("Where is Łódź?", "cp1250"),
        ("Příliš žluťoučký kůň", "cp1250"),
        ("café", "cp1252"),
        ("¿Qué tal, señor? It’s “£5” – or 6 €, in Zürich at 20°C, 5µm, nº 3", "cp1252"),
        ("Какая столица у Франции? Это большой город.", "cp1251"),
        ("日本の首都はどこですか。東京です。", "cp932"),
        ("中国的首都是哪里？我们都知道是北京。", "gb18030"),
        ("Un café crème à Genève", "mac_roman"),
    ],
)
def test_text_is_read_as_written(text, encoding):
    assert decode(text.encode(encoding), "t") == text


def test_a_guess_is_told(caplog):
    decode("café au lait".encode("cp1252"), "menu.txt")
    assert "menu.txt is not UTF-8, so it was read as cp1252" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lines_and_whole_texts(encoding, pack):
    Path("t").write_bytes(pack("one\r\ncafé\rthree\n".encode(encoding)))
    assert list(read_lines("t")) == ["one", "café", "three"]
    assert read_text("t") == "one\ncafé\nthree\n"


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 100)
    Path("t").write_bytes(gzip.compress(b"short\n" + b"x" * 1000))
    with pytest.raises(WeaklinkError, match="t, line 2 is longer than the limit"):
        list(read_lines("t"))


@pytest.mark.parametrize(("path", "message"), [("gone", "no file gone"), (".", "is a folder")])
def test_a_wrong_path_is_named(path, message):
    with pytest.raises(WeaklinkError, match=message):
        read_text(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    def rows():
        yield {"a": 1}
        raise KeyboardInterrupt

    write_text("out/t.jsonl", "old")
    with pytest.raises(KeyboardInterrupt):
        write_table("out/t.jsonl", rows())
    assert [path.read_text() for path in Path("out").iterdir()] == ["old"]


def test_json_has_null_for_nan():
    write_json("t.json", {"a": [float("nan")]})
    assert "".join(Path("t.json").read_text().split()) == '{"a":[null]}'


def test_an_output_is_checked_before_the_work():
    Path("file").touch()
    check_writable("new/folder/t.csv")
    assert not Path("new").exists()
    with pytest.raises(WeaklinkError, match="is a file, not a folder"):
        check_writable("file/t.csv")
    with pytest.raises(WeaklinkError, match="it is a folder"):
        check_writable(".")
    with pytest.raises(WeaklinkError, match=r"End its name in: \.jsonl"):
        write_table("t.xlsx", [])
