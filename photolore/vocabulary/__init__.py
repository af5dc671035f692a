"""Vocabularies: their model, files, checks and changes."""
