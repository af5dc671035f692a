"""Photolore beside its rivals, in one run: `python -m benchmarks.speed`."""
