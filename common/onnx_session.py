"""ONNX Runtime sessions, which serve every model that is asked, heard or spoken with."""

from pathlib import Path

import onnxruntime


def open_session(model: bytes | Path, threads: int = 1) -> onnxruntime.InferenceSession:
    """A CPU session. Zero threads means one for each core."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Spinning threads would take a core from the rest of the request.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The fused kernel is several times slower than the sum and the normalisation that it replaces.
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
