import pytest

from conformance.harness.runner import RealSide


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, keep the users of the real control plane on one worker, so that only one starts."""
    for item in items:
        if "real_side" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("real"))


@pytest.fixture(scope="package")
def real_side():
    """It ends with the last test of this folder, because an idle control plane takes almost half a core."""
    with RealSide() as side:
        yield side


@pytest.fixture(scope="package")
def control_plane(real_side):
    """The `Server` of a real control plane, which scenarios may be using at the same time."""
    return real_side.server()
