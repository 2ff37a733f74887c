"""The scheduler and the simulated kubelet."""


def controllers(programs):
    return ()
