"""Describing a model object by its attributes and a sample of every tensor. Neither torch nor vLLM is imported."""

import dataclasses
import hashlib
import logging
import sys
from collections.abc import Mapping
from enum import Enum
from pathlib import Path, PurePath
from types import SimpleNamespace
from typing import Any

import msgspec
import numpy as np

from lm_eval_africa import secrets
from lm_eval_africa.documents import digest
from lm_eval_africa.identity.arguments import SOURCES, VERSIONS, is_placement
from lm_eval_africa.identity.checkpoints import PROVENANCE, contents

# A model with up to this many numbers is read whole. Of a larger one about this many are read.
_SAMPLE_NUMBERS = 2**22
_LEAST_PER_TENSOR = 1024
_DEEPEST = 8
# Where the weights came from says nothing once they have been read themselves.
_ORIGINS = frozenset({*SOURCES, *VERSIONS, *PROVENANCE, "model", "model_name", "model_path", "path", "checkpoint"})
# PEFT switches adapters on and off, and scales them, without touching a tensor.
_ADAPTER_STATE = ("_active_adapter", "_disable_adapters", "scaling")
# Their hooks place tensors or collect outputs.
_LIBRARIES = ("torch", "transformers", "accelerate", "peft")


class Description:
    def __init__(self, lm: Any) -> None:
        # False if an attribute, such as a function or a client, could hide a difference from another object.
        self.is_complete = True
        self._holders: list[Any] = []
        self._origins: list[str] = []
        attributes = self._attributes(lm, 0)
        self.settings = digest([attributes, [] if self._holders else self._origins])

    def weights(self) -> str | None:
        """None if there are no tensors, or if some cannot be read."""
        try:
            return digest([_weights(holder) for holder in self._holders]) if self._holders else None
        except (RuntimeError, NotImplementedError, TypeError):
            # Offloaded or packed tensors, or an engine that does not tell.
            self.is_complete = False
            return None

    def _attributes(self, owner: Any, depth: int) -> object:
        # A method that was replaced on the object, to count or time its calls, is not an argument.
        own = {name: value for name, value in vars(owner).items() if not callable(getattr(type(owner), name, None))}
        return [f"{type(owner).__module__}.{type(owner).__qualname__}", self._mapping(own, depth)]

    def _mapping(self, items: Mapping[Any, Any], depth: int) -> object:
        described: dict[str, object] = {}
        for key, value in items.items():
            name = str(key).lstrip("_")
            if is_placement(name) or name.startswith("africa_"):
                continue
            if secrets.is_secret(name, value):
                described |= secrets.public({name: value})
            elif isinstance(value, str | PurePath) and (key in _ORIGINS or name in _ORIGINS):
                self._origins.append(secrets.public(str(value)))
            elif value is not None:
                described[str(key)] = self._value(value, depth + 1)
        return described

    def _value(self, value: Any, depth: int) -> object:
        if value is None or isinstance(value, str | int | float):
            return secrets.public(value)
        if isinstance(value, type | Enum | PurePath | bytes | np.generic) or _is_torch(value, "dtype"):
            return str(value)
        if isinstance(value, logging.Logger) or _is_torch(value, "device"):
            return None
        if _holds_weights(value):
            if not any(value is holder for holder in self._holders):
                self._holders.append(value)
                self.is_complete &= not _has_hooks(value)
            return None
        if hasattr(value, "encode") and (hasattr(value, "get_vocab") or hasattr(value, "n_vocab")):
            return _tokenizer(value)
        if hasattr(value, "lora_path"):
            return contents(Path(value.lora_path))
        if depth < _DEEPEST:
            if isinstance(value, Mapping):
                return self._mapping(value, depth)
            if isinstance(value, list | tuple):
                return [self._value(item, depth + 1) for item in value]
            if isinstance(value, set | frozenset):
                return sorted(digest(self._value(item, depth + 1)) for item in value)
            if hasattr(value, "to_dict"):
                return self._mapping(value.to_dict(), depth)
            is_record = dataclasses.is_dataclass(value) or isinstance(value, SimpleNamespace)
            if (is_record or hasattr(value, "loglikelihood")) and hasattr(value, "__dict__"):
                return self._attributes(value, depth)
        self.is_complete = False
        return None


def own_name(lm: Any) -> str:
    """The checkpoint or served model that an object was made from, or else its class."""
    attributes = vars(lm)
    names = [attributes.get(key) for key in ("peft", "delta", "pretrained", "model")]
    names.append(getattr(attributes.get("_config"), "name_or_path", None))
    return next((name for name in names if name and isinstance(name, str)), type(lm).__name__)


def _is_torch(value: object, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), kind, ()))


def _holds_weights(value: Any) -> bool:
    is_module = hasattr(value, "state_dict") and hasattr(value, "named_modules")
    return is_module or _is_torch(value, "Tensor") or isinstance(value, np.ndarray) or hasattr(value, "collective_rpc")


def _weights(holder: Any) -> object:
    if hasattr(holder, "collective_rpc"):
        # vLLM's tensors lie in other processes, which offer checksums and no samples.
        return holder.collective_rpc("compute_weight_checksums")
    if not hasattr(holder, "state_dict"):
        return _samples({"": holder})
    configurations: list[Any] = [getattr(holder, name, None) for name in ("config", "generation_config")]
    return [
        type(holder).__name__,
        [_without_provenance(one.to_dict()) for one in configurations if hasattr(one, "to_dict")],
        [_module(module) for _, module in holder.named_modules()],
        _samples({name: value for name, value in holder.state_dict().items() if hasattr(value, "shape")}),
    ]


def _module(module: Any) -> object:
    return [type(module).__name__, *(vars(module).get(name) for name in _ADAPTER_STATE)]


def _has_hooks(holder: Any) -> bool:
    """Of the user's, as in steering a model. They change its answers and none of its tensors."""
    for _, module in holder.named_modules() if hasattr(holder, "named_modules") else ():
        for hook in (
            *getattr(module, "_forward_hooks", {}).values(),
            *getattr(module, "_forward_pre_hooks", {}).values(),
        ):
            package = getattr(getattr(hook, "func", hook), "__module__", None) or ""
            if package.partition(".")[0] not in _LIBRARIES:
                return True
    return False


def _without_provenance(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {str(name): _without_provenance(item) for name, item in value.items() if name not in PROVENANCE}


def _samples(tensors: Mapping[str, Any]) -> str:
    total = sum(int(np.prod(tensor.shape)) for tensor in tensors.values())
    sample = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        # Under tensor parallelism each process holds a part, and all must see the same.
        numbers = (tensor.full_tensor() if hasattr(tensor, "full_tensor") else tensor).reshape(-1)
        step = min(total // _SAMPLE_NUMBERS, len(numbers) // _LEAST_PER_TENSOR)
        # An odd step does not keep to a few columns of a matrix.
        chosen = numbers[:: step | 1]
        if not isinstance(chosen, np.ndarray):
            chosen = chosen.detach().cpu().double().numpy()
        sample.update(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode() + chosen.tobytes())
    return sample.hexdigest()


def _tokenizer(tokenizer: Any) -> object:
    if hasattr(tokenizer, "backend_tokenizer"):
        parts = msgspec.json.decode(tokenizer.backend_tokenizer.to_str(), type=dict[str, msgspec.Raw])
        # Each call sets these two.
        kept = [part for name, part in parts.items() if name not in ("truncation", "padding")]
        vocabulary = hashlib.sha256(b"".join(kept)).hexdigest()
    else:
        vocabulary = digest(tokenizer.get_vocab()) if hasattr(tokenizer, "get_vocab") else tokenizer.name
    return [vocabulary, getattr(tokenizer, "chat_template", None), getattr(tokenizer, "eos_token", None)]
