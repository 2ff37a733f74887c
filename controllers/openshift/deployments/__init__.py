"""DeploymentConfigs: their controller, the controller of deployer pods, and the deployer itself."""
