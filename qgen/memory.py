"""How a command's process takes memory from the system."""

import ctypes
import os
import platform
from pathlib import Path


def keep_freed_memory() -> None:
    """Have glibc reuse freed tensors' memory. Handing it back and faulting it in again costs a tenth of a step.

    Tensors too large for that get huge pages, if none has been made yet, which saves `paper` a quarter of a step.
    It holds for the whole process, so commands call it and the library does not.
    """
    if Path("/sys/kernel/mm/transparent_hugepage").exists():
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch reads it at its first allocation.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mapping_threshold = -1, -3  # From malloc.h.
        ctypes.CDLL(None).mallopt(mapping_threshold, 32 * 2**20)
        ctypes.CDLL(None).mallopt(trim_threshold, 512 * 2**20)
