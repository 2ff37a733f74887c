"""The controllers, the scheduler and the kubelet working together."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import DEPLOYMENTS
from conformance.harness.manifests import deployment, template
from conformance.harness.rollouts import bounds, note_events, note_workload, rolled_out


@scenario()
def new_image_rolls_out_within_bounds(api: Recorder) -> None:
    strategy = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
    api.create(DEPLOYMENTS, deployment("web", replicas=2, strategy=strategy))
    rolled_out(api, "web")
    with bounds(api, "web") as seen:
        api.quiet.patch(DEPLOYMENTS, "web", {"spec": {"template": template("web", "shop:2")}})
        rolled_out(api, "web")
    api.note("most desired, fewest ready", [seen.most_desired, seen.fewest_ready])
    note_workload(api, "web")
    note_events(api, DEPLOYMENTS, "web", until=["ScalingReplicaSet"])
