"""Scenarios, found by `conformance.harness.scenario.discover` in every module below this one."""
