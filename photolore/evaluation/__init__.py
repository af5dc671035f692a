"""Scoring methods against labeled photos."""
