"""Reads each term beside the photo's other terms, a batch at a time.

The other terms choose among an ambiguous word's meanings, and weak hints of one concept add up.
Nothing here depends on labels, so all models of a vocabulary share it.
"""
