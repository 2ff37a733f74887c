"""DeploymentConfigs: their controller, the controller of deployer pods, and the deployer itself.

Upstream: pkg/apps in openshift/openshift-controller-manager.
"""
