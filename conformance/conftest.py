import pytest

from conformance.harness.runner import RealSide


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, keep the users of the real control plane on one worker, so that only one starts."""
    for item in items:
        if "real_side" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("real"))


@pytest.fixture(scope="session")
def real_side():
    with RealSide() as side:
        yield side


@pytest.fixture(scope="session")
def control_plane(real_side):
    """The `Server` of a real control plane, which scenarios may be using at the same time."""
    return real_side.server()
