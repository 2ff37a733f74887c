import pytest

from tests.openshift.project import new_project


@pytest.fixture
def dana(fake_cluster):
    """An ordinary user, who is the admin of the project `shop`."""
    return new_project(fake_cluster)
