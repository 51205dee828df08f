"""Splitting a document at its own structure, whatever its format."""
