"""The tabs of the maintainers' page."""
