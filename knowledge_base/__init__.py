"""Knowledge points: the store, and one reader for each file format."""
