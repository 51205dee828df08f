"""Training the encoder with PaddlePaddle, and evaluation."""
