"""Refits the small learned parts that ship in qa/data. Not part of the installed product."""
