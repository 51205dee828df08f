"""Recognisers and voices. Nothing here uses the network except each model's `fetch`."""
