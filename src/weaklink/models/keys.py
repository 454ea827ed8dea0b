"""API keys: where they come from, and keeping them out of everything that is shown or stored."""

import os

_keys_read: set[str] = set()

# Shorter values are placeholders such as "x" or "none", and masking them would garble text.
_SHORTEST_SECRET = 8


def setting(*names: str) -> str | None:
    """The first of these variables that is set, in the environment or else in `./.env`."""
    from dotenv import dotenv_values

    for source in (os.environ, dotenv_values(".env", encoding="utf-8-sig")):
        for name in names:
            if value := (source.get(name) or "").strip():
                return value
    return None


def find_key(*names: str) -> str | None:
    """Like `setting`, for a secret: from now on `redact` hides it."""
    key = setting(*names)
    if key and len(key) >= _SHORTEST_SECRET:
        _keys_read.add(key)
    return key


def redact(text: str) -> str:
    for key in _keys_read:
        text = text.replace(key, "[key]")
    return text
