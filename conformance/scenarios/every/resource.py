"""One scenario for each resource that can be created, named after it: `every.resource.deployments_apps`."""

from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import NODES
from conformance.harness.scenario import Scenario
from conformance.samples import samples

from ._tour import Tour


def _scenario(kind: Kind) -> Scenario:
    def tour(api: Recorder) -> None:
        Tour(api, kind).play()

    def ask(api: Recorder) -> None:
        """Nothing of this kind is stored."""
        api.create(kind, samples(api.unique)[kind])
        api.create(kind, kind(None))
        api.list(kind)

    group = kind.api_version.rpartition("/")[0]
    play = ask if kind.kind.endswith("Review") or kind.kind == "Binding" else tour
    play.__name__ = f"{kind.plural}_{group.partition('.')[0] or 'core'}"
    return scenario(exclusive=kind == NODES)(play)


globals().update({each.name.rpartition(".")[2]: each for each in map(_scenario, samples(str))})
