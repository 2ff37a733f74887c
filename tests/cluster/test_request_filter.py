"""A filter that could never match is an error, so that a test cannot pass on it."""

import pytest


@pytest.mark.parametrize("resource", ["deployments/scale", "deployments.apps", ["pods", "pods/log"]])
def test_a_faults_spelling_of_a_resource_is_refused(fake_cluster, resource):
    with pytest.raises(ValueError, match="give group= and subresource= apart"):
        fake_cluster.requests.where(resource=resource)
