"""For tests that run code in a real sandbox."""

import pytest

from weaklink.settings import Access
from weaklink.tools.sandbox import find_sandbox


def bubblewrap(**options):
    """A working bubblewrap sandbox, or the test is skipped. No container engine is ever asked."""
    sandbox = find_sandbox(Access(sandbox="bubblewrap"), **options)
    if sandbox is None:
        pytest.skip("needs bubblewrap")
    return sandbox
