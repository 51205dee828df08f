"""The tabs of the front page."""
