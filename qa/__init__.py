"""Question answering: text normalisation, indexes, ranking, short answers and dialogue."""
