"""Entity extraction from inspection text, and the corpus that it learns from."""
