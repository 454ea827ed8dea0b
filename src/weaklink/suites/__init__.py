"""Where items come from, and how each is put to a model."""

from weaklink.suites.base import Suite
from weaklink.suites.registry import load_suite

__all__ = ["Suite", "load_suite"]
