"""OpenShift's controllers, and the programs that run in its pods."""

CONTROLLERS = ()
PROGRAMS = ()
