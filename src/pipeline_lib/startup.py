"""Sets up a process that lexmill owns: a job or a command. Most of a short one is start-up."""

import ctypes
import gc
import importlib.util
import os
import sys

# SciPy touches every attribute of NumPy as it loads, which would import these.
UNUSED_NUMPY = ("f2py", "testing", "polynomial", "fft", "ctypeslib")
GLIBC_TRIM_THRESHOLD, GLIBC_MMAP_THRESHOLD, GLIBC_MMAP_MAX = -1, -3, -4


def tune_process(threads: int) -> None:
    """Call this before importing a numeric library, and again in a fork that has not used one."""
    for name in ("LEXMILL_THREADS", "POLARS_MAX_THREADS", "OMP_NUM_THREADS"):
        os.environ[name] = str(threads)
    if polars := sys.modules.get("polars"):
        polars.Config.reload_env_vars()
    if arrow := sys.modules.get("pyarrow"):
        arrow.set_cpu_count(threads)
    # A threaded BLAS sums in an order that follows its thread count, and results must not.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
    # Collecting garbage among the libraries' objects, on import and at exit, doubles a short job.
    gc.set_threshold(1_000_000)
    _reuse_memory()
    if "numpy" not in sys.modules:
        _defer_unused_numpy()


def _reuse_memory() -> None:
    """Keeps one block's freed memory for the next, which is far cheaper than mapping it anew."""
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "5000")
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(GLIBC_MMAP_THRESHOLD, 32 << 20)
        mallopt(GLIBC_TRIM_THRESHOLD, 256 << 20)


def reuse_large_blocks() -> None:
    """Keeps freed blocks of any size, for a loop that allocates the same large one each time."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(GLIBC_MMAP_MAX, 0)
        mallopt(GLIBC_TRIM_THRESHOLD, 2**31 - 1)


def _defer_unused_numpy() -> None:
    import numpy

    for name in UNUSED_NUMPY:
        spec = importlib.util.find_spec(f"numpy.{name}")
        if spec and spec.loader and spec.name not in sys.modules:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
