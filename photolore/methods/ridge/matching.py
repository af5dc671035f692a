"""What the strength of a term's match with a concept counts for."""

NAMES_FROM = 0.6
"""A match of this strength names its concept."""
BROADER_STRENGTH = 0.97
MATCH_WEIGHT = 0.5
