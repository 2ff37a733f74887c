"""What the API server answers by itself to `exec` and `portforward`, before any kubelet is asked."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import PODS
from conformance.harness.manifests import container, parked_pod
from conformance.scenarios.webhooks._setup import VALIDATING, declared, hook, note_reviews, rule, serving

QUERIES = {
    "exec": ["", "?command=ls&stdout=true", "?container=other", "?container=main", "/more"],
    "portforward": ["", "?ports=80,81", "?ports=", "?ports=x", "?ports=1&ports=-1", "?ports=65536", "/more"],
}


@scenario()
def refusals(api: Recorder) -> None:
    api.quiet.create(PODS, parked_pod("unplaced"))
    api.quiet.create(PODS, parked_pod("two", containers=[container(), container("b")], initContainers=[container("i")]))
    api.quiet.create(PODS, parked_pod("placed", nodeName="node-1"))
    api.quiet.create(PODS, parked_pod("lost", nodeName="no-such-node"))
    for subresource, queries in QUERIES.items():
        for name in ("lost", "missing", "unplaced", "two", "placed"):
            path = f"{api.path(PODS, name)}/{subresource}"
            for query in queries:
                api.request("GET", path + query)
            api.request("POST", path)
            api.request("PUT", path)


@scenario()
def a_webhook_sees_the_options(api: Recorder) -> None:
    rules = [rule("pods/attach", "pods/exec", "pods/portforward", operations=["CONNECT"])]
    with (
        serving(api, lambda request: {"allowed": False}) as server,
        declared(api, VALIDATING, hook(api, server, rules=rules)),
    ):
        for rest in ("exec", "exec?command=ls&command=-l&stdin=1&tty=0&container=a", "portforward?ports=1,2&ports=3"):
            api.request("GET", f"{api.path(PODS, 'missing')}/{rest}")
        api.request("GET", f"{api.path(PODS, 'missing')}/attach?stdout=true&container=a")
        note_reviews(api, server)
