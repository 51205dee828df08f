"""Speech recognisers and voices."""
