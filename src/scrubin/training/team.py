"""The processes that train together: one, or those that `accelerate launch` or `torchrun` started."""

from datetime import timedelta
from functools import cache
from typing import Any

import torch
from accelerate import Accelerator, DistributedType, InitProcessGroupKwargs
from accelerate.utils import recursively_apply
from torch import Tensor
from torch.distributed.tensor import DTensor, distribute_tensor

from scrubin.errors import ScrubinError

_SHARDED = (DistributedType.FSDP, DistributedType.DEEPSPEED, DistributedType.MEGATRON_LM)
_PATIENCE = timedelta(days=7)  # The others wait while the first encodes the videos.


@cache
def team() -> Accelerator:
    accelerator = Accelerator(
        cpu=not torch.cuda.is_available(),  # Or else several processes without a GPU are taken for separate runs.
        mixed_precision="no",  # We choose it. A launcher's float16 would need a loss scaler.
        kwargs_handlers=[InitProcessGroupKwargs(timeout=_PATIENCE)],
    )
    if accelerator.distributed_type in _SHARDED and not accelerator.is_fsdp2:
        raise ScrubinError("weights can be sharded only by FSDP version 2; launch with --use_fsdp --fsdp_version 2")
    return accelerator


def gathered(tensors: Any) -> Any:
    """With FSDP's shards made whole. Every process must call it."""
    return recursively_apply(lambda each: (each.full_tensor() if isinstance(each, DTensor) else each).cpu(), tensors)


def sharded_like(whole: Tensor, parameter: Tensor) -> Tensor:
    if isinstance(parameter, DTensor) and whole.shape == parameter.shape:
        return distribute_tensor(whole, parameter.device_mesh, parameter.placements)
    return whole
