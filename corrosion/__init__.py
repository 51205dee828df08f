"""Grading of rebar corrosion from photographs."""
