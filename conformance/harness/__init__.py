"""What a scenario is written with. See docs/conformance.md."""

from conformance.client import Obj, Reply
from conformance.harness.kinds import Kind
from conformance.harness.recorder import Recorder
from conformance.harness.scenario import scenario

__all__ = ["Kind", "Obj", "Recorder", "Reply", "scenario"]
