"""Watches."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import SECRETS
from conformance.harness.recorder import TABLE


@scenario()
def resumes_from_a_version(api: Recorder) -> None:
    version = api.create(SECRETS, SECRETS("ash")).body["metadata"]["resourceVersion"]
    api.patch(SECRETS, "ash", {"stringData": {"a": "1"}})
    api.create(SECRETS, SECRETS("elm"))
    with api.watch(SECRETS, since=version) as watch:
        api.delete(SECRETS, "ash")
        watch.until_event("DELETED", "ash")


@scenario()
def starts_with_what_exists(api: Recorder) -> None:
    api.create(SECRETS, SECRETS("ash"))
    api.patch(SECRETS, "ash", {"stringData": {"a": "1"}})
    with api.watch(SECRETS, since=None) as watch:
        watch.take(1)
        api.create(SECRETS, SECRETS("elm"))
        watch.until_event("ADDED", "elm")


@scenario()
def follows_a_selector(api: Recorder) -> None:
    with api.watch(SECRETS, labels="lit=yes") as lit, api.watch(SECRETS, fields="metadata.name=end") as named:
        api.create(SECRETS, SECRETS("lamp"))
        api.patch(SECRETS, "lamp", {"metadata": {"labels": {"lit": "yes"}}})
        api.patch(SECRETS, "lamp", {"stringData": {"a": "1"}})
        api.patch(SECRETS, "lamp", {"metadata": {"labels": {"lit": "no"}}})
        api.delete(SECRETS, "lamp")
        api.create(SECRETS, SECRETS("end", metadata={"labels": {"lit": "yes"}}))
        lit.until_event("ADDED", "end")
        named.until_event("ADDED", "end")


@scenario()
def ends_at_its_timeout(api: Recorder) -> None:
    with api.watch(SECRETS, query={"timeoutSeconds": 1}) as watch:
        watch.until_closed()
    with api.watch(SECRETS, query={"timeoutSeconds": "soon"}) as watch:
        watch.until_closed()


@scenario()
def sends_tables(api: Recorder) -> None:
    with api.watch(SECRETS, headers={"Accept": TABLE}) as watch:
        api.quiet.create(SECRETS, SECRETS("ash"))
        api.quiet.delete(SECRETS, "ash")
        watch.take(2)
