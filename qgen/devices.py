"""Where and in what precision the network runs."""

import os
from dataclasses import dataclass

import torch

from qgen.errors import QgenError


@dataclass(frozen=True)
class Compute:
    device: torch.device
    bfloat16: bool

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16)

    def __str__(self) -> str:
        return f"{self.device} in {'bfloat16' if self.bfloat16 else 'float32'}"


def choose_compute(device: str = "auto", precision: str = "auto", training: bool = False) -> Compute:
    """CUDA where there is one. "auto" trains in bfloat16 where the hardware has it, and writes in float32.

    In bfloat16 a question could depend on which others share its batch, so writing takes it only on request.
    """
    if precision not in ("auto", "float32", "bfloat16"):
        raise QgenError(f'The precision is "{precision}", and must be auto, float32 or bfloat16.')
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda":
        device = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if device != "cpu" else []
    if device not in ("cpu", *gpus):
        raise QgenError(f'There is no device "{device}" here. Choose from: {", ".join(["cpu", *gpus])}.')
    if device == "cpu":
        native = torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    else:
        torch.cuda.set_device(device)
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    return Compute(torch.device(device), precision == "bfloat16" or (precision == "auto" and training and native))
