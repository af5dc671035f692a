"""Compiles the lexicon. Nothing that annotates imports this package."""
