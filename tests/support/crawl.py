"""Small crawl archives, and pages with queries in them."""

import gzip
import json
from pathlib import Path

PROSE = "The river rises in the hills and reaches the sea after ninety miles."


def query(number):
    return f"How many moons does planet {number} have?"


def page(number):
    return f"{PROSE}\n{query(number)}\nWant to learn more?"


def record(body, *, kind="conversion", media="text/plain", url="http://example.org/", length=None):
    body = body.encode() if isinstance(body, str) else body
    header = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {media}\r\n"
        f"Content-Length: {len(body) if length is None else length}\r\n\r\n"
    )
    return header.encode() + body + b"\r\n\r\n"


def response(body, headers="Content-Type: text/html", status="200 OK"):
    message = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    return record(message, kind="response", media="application/http; msgtype=response")


def wet(numbers):
    """As Common Crawl writes them: each record is a gzip member."""
    return b"".join(gzip.compress(record(page(number)), mtime=0) for number in numbers)


def json_lines(numbers):
    return "".join(json.dumps({"text": page(number)}) + "\n" for number in numbers).encode()


def rows(path="q.jsonl"):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def texts(path="q.jsonl"):
    return [row["text"] for row in rows(path)]
