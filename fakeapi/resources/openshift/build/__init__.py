"""build.openshift.io: BuildConfigs, Builds, and the requests that start one."""
