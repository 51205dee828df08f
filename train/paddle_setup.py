"""Imports Paddle, set up for a CPU. Every module takes `paddle` from here."""

import os
import warnings

from numpy.core._multiarray_umath import __cpu_features__

from common.threads import thread_count

# MKL takes a path three times slower on AMD processors unless it is told that they have AVX2.
if __cpu_features__.get("AVX2"):
    os.environ.setdefault("MKL_DEBUG_CPU_TYPE", "5")
# Threads that spin between operations would starve the questions being answered meanwhile.
os.environ.setdefault("KMP_BLOCKTIME", "0")
os.environ.setdefault("GLOG_minloglevel", "2")

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import paddle

# Paddle uses one thread by default.
paddle.base.core.set_num_threads(thread_count())

__all__ = ["paddle"]
