"""Runs `kopf run` as in the operator's own image, which would not hold the clients that other tests need.

kopf imports each client that it finds, and these two take longer than all else that the operator does in a run.
"""

import runpy
import sys

if __name__ == "__main__":
    sys.modules.update(kubernetes=None, kubernetes_asyncio=None)
    sys.argv[1:1] = ["run"]
    runpy.run_module("kopf", run_name="__main__")
