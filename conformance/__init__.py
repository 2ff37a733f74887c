"""All that needs a real control plane: its launcher, the scenarios, the benchmark and the catalog generator."""
