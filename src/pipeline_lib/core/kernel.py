"""The one way to compile a numba kernel.

numba checks only a kernel's own file before it reuses machine code, so a kernel may call and read
only what its own module defines. Other constants come in as arguments.
"""

import contextlib
import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first loading numba's whole compiler, which takes 0.2 s."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        # A cache file that was cut short is compiled again.
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            return self._load_overload(sig, target_context)
        self.flush()
        return None


def kernel(function: F) -> F:
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _QuickCache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A helper that is compiled into each kernel that calls it. It may not create arrays.

    It keeps no reference counts, which for an array argument would cost more than its own work.
    """
    return cast(F, numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function))
