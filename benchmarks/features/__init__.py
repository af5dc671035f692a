"""Every feature, through each interface that has it: `python -m benchmarks.features`."""
