"""The parts that need Paddle. Only the training process imports them."""
