"""Finds an operator's bugs by running its test again and again, with one disturbance in each run.

The idea is that of Sieve (Sun et al., OSDI 2022), which instruments a Go controller. Here the server does all the
disturbing, so the operator can be in any language and needs no change.
"""
