"""Corpora that people annotate in the workbench, kept in the home's database."""
