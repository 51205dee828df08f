"""Imports Paddle, set up for a CPU. Every module takes `paddle` from here."""

import os
import warnings

from numpy.core._multiarray_umath import __cpu_features__

from common.threads import thread_count

# MKL takes a path three times slower on AMD processors unless it is told that they have AVX2.
# AVX-512 doubles that speed again.
if __cpu_features__.get("AVX2"):
    os.environ.setdefault("MKL_DEBUG_CPU_TYPE", "7" if __cpu_features__.get("AVX512_SKX") else "5")
# Counted first, because importing Paddle sets OMP_NUM_THREADS to 1.
_THREADS = thread_count()
# Threads that spin between operations would starve the questions being answered meanwhile.
os.environ.setdefault("KMP_BLOCKTIME", "0")
# A transposed view is copied element by element on a CPU, which takes an eighth of a Transformer's step.
os.environ.setdefault("FLAGS_use_stride_kernel", "0")
os.environ.setdefault("GLOG_minloglevel", "2")

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import paddle

paddle.base.core.set_num_threads(_THREADS)

__all__ = ["paddle"]
