"""Errors, settings, model files and ONNX sessions, shared by every package."""
