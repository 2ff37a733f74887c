"""The members of a cluster that have no counterpart on a real one."""

from typing import NoReturn


class NeedsSimulator(BaseException):
    """The test asked a real cluster for what only the simulator can do. `except Exception` does not swallow it."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} needs the simulator, and this test runs on a real cluster")


class Real:
    def __init__(self, refusal: type[NeedsSimulator]) -> None:
        self._refusal = refusal


class SimulatorOnly:
    """A member that raises as soon as it is looked up."""

    def __init__(self, prefix: str = "") -> None:
        self._name = prefix

    def __set_name__(self, owner: type, name: str) -> None:
        self._name += name

    def __get__(self, instance: Real | None, owner: type) -> NoReturn:
        if instance is None:
            raise AttributeError(self._name)
        raise instance._refusal(self._name)


class RealCluster(Real):
    settle = SimulatorOnly()
    pod_behavior = SimulatorOnly()
    fault = SimulatorOnly()
    on_exec = SimulatorOnly()
    snapshot = SimulatorOnly()
    restore = SimulatorOnly()
    rbac = SimulatorOnly()
    reset = SimulatorOnly()
    requests = SimulatorOnly()
    controller = SimulatorOnly()
    kubeconfig_for = SimulatorOnly()
