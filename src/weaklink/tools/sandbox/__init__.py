"""Where model-written code runs. It never runs anywhere else."""

from weaklink.tools.sandbox.finding import NO_SANDBOX, find_sandbox
from weaklink.tools.sandbox.session import Execution, Sandbox, Session

__all__ = ["NO_SANDBOX", "Execution", "Sandbox", "Session", "find_sandbox"]
