"""The tabs of the trainers' page."""
