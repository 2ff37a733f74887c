"""The path at which a webhook is called."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS

from ._setup import VALIDATING, declared, hook, serving


@scenario()
def the_path_of_a_url_is_cleaned(api: Recorder) -> None:
    paths = ("//validate", "", "/a//b/", "/a/../c/./d")
    with serving(api) as server:
        hooks = [hook(api, server, f"h{at}", clientConfig=server.client_config(path)) for at, path in enumerate(paths)]
        with declared(api, VALIDATING, *hooks):
            api.quiet.create(CONFIG_MAPS, CONFIG_MAPS("a"))
        api.note("paths", set(server.paths))
