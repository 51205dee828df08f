"""RailQA."""
