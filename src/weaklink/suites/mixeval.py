"""MixEval and MixEval-Hard (Ni et al., 2024), from their repository or a local copy."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase

from weaklink.errors import WeaklinkError, unknown_name
from weaklink.files.download import DownloadError, cache_folder, download
from weaklink.files.writing import write_bytes
from weaklink.records import Item, digest
from weaklink.suites.base import Suite

log = logging.getLogger(__name__)

REPOSITORY = "https://raw.githubusercontent.com/JinjieNi/MixEval"
SOURCE = f"{REPOSITORY}/7c52b41929d461df7733573528bdfb08774b0c53/mix_eval/data"
VERSIONS = ("2024-06-01", "2024-08-11")
ID_PREFIXES = {"free-form": "ff", "multiple-choice": "mc"}
SHA256 = {
    "mixeval-2024-06-01/mixeval/free-form.json":
        "060d12102514316d4965191a31a83e4aa7f76d3f5686b2fc4101e00719c31715",
    "mixeval-2024-06-01/mixeval/multiple-choice.json":
        "3c7b1ebab4c19c3297c56fb7fe758fbf857c24f1bc72895fcd78382716135643",
    "mixeval-2024-06-01/mixeval-hard/free-form.json":
        "55167abde842c86b80504913eaf839a2fbd7e96b4332eb69406f583dbb6ce7c5",
    "mixeval-2024-06-01/mixeval-hard/multiple-choice.json":
        "11e57fa2e1bc6bd3529167e4353991cae7c548e55ccf5067ef42a95971397af1",
    "mixeval-2024-08-11/mixeval/free-form.json":
        "6709e72987079e0a01a196395995e3e5c6f98d517a0009d07dcc3fd0e5732ca6",
    "mixeval-2024-08-11/mixeval/multiple-choice.json":
        "db8bc584529f471e6af4668017871767eb1885624570f71d07d1a8f3fac48254",
    "mixeval-2024-08-11/mixeval-hard/free-form.json":
        "4784526892f825d421a43a3c34a139adcfa9f8b17d1898b7e5c57079fecf5b4e",
    "mixeval-2024-08-11/mixeval-hard/multiple-choice.json":
        "3015ee7cc02f20ae7e412e0b42919a9a7d361c6c37de36db5ada38a576a36fea",
}  # fmt: skip


def load(version: str | None, data: Path | None) -> Suite:
    return _load("mixeval", version, data)


def load_hard(version: str | None, data: Path | None) -> Suite:
    return _load("mixeval-hard", version, data)


def _load(name: str, version: str | None, data: Path | None) -> Suite:
    version = version or VERSIONS[-1]
    if version not in VERSIONS:
        raise unknown_name("MixEval version", version, VERSIONS)
    items: list[Item] = []
    for kind, prefix in ID_PREFIXES.items():
        file = f"mixeval-{version}/{name}/{kind}.json"
        items += _items(_read_copy(data, file) if data else _fetch(file), prefix)
    return Suite(f"{name}@{version}", items)


def _items(content: bytes, prefix: str) -> Iterator[Item]:
    for number, row in json.loads(content).items():
        options = tuple(row.get("options", ()))
        yield Item(
            f"{prefix}-{number}",
            row["prompt"],
            context=row["context"],
            options=options,
            target=tuple(ascii_uppercase[one] if options else one for one in row["target"]),
            source=row["benchmark_name"],
        )


def _is_released(content: bytes, file: str) -> bool:
    # Git on Windows changes line ends on checkout, which changes no item.
    return digest(content.replace(b"\r\n", b"\n")) == SHA256[file]


def _read_copy(data: Path, file: str) -> bytes:
    path = data / file
    if not path.is_file():
        holder = file.partition("/")[0]
        raise WeaklinkError(f"There is no {path}. --data is the folder that holds {holder}/.")
    content = path.read_bytes()
    if not _is_released(content, file):
        raise WeaklinkError(
            f"{path} has the wrong checksum, so it is not MixEval as released. Get a fresh copy, "
            "or give that file's path as the suite to run it as your own items."
        )
    return content


def _fetch(file: str) -> bytes:
    kept = cache_folder() / "mixeval" / file
    if kept.is_file() and _is_released(content := kept.read_bytes(), file):
        return content
    log.info("Downloading %s, once.", file)
    use_a_copy = "Try again, or pass --data with the mix_eval/data folder of JinjieNi/MixEval."
    try:
        content = download(f"{SOURCE}/{file}", allow_private=True, max_bytes=2**24, seconds=120)
    except DownloadError as error:
        raise WeaklinkError(f"{error} {use_a_copy}") from error
    if not _is_released(content, file):
        raise WeaklinkError(f"The download of {file} has the wrong checksum. {use_a_copy}")
    kept.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(kept, content)
    return content
