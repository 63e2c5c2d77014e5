"""The one way to compile a numba kernel.

numba checks only a kernel's own file before it reuses machine code, so a kernel may call and read
only what its own module defines. Other constants come in as arguments.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """A helper that is compiled into each kernel that calls it. It may not create arrays.

    It keeps no reference counts, which for an array argument would cost more than its own work.
    """
    return cast(F, numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function))
