"""From a model, as lm-eval names it or as an object, to its system."""

import os.path
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lm_eval_africa.documents import digest
from lm_eval_africa.identity.arguments import SOURCES, VERSIONS, deciding, shown_name
from lm_eval_africa.identity.checkpoints import contents
from lm_eval_africa.identity.objects import Description, own_name
from lm_eval_africa.identity.sources import SourceNotFoundError, pin
from lm_eval_africa.identity.system import System

# lm-eval's back ends that have an address of their own, and so need no base_url.
_HOSTED = re.compile(r".*-completions|anthropic.*|litellm.*|textsynth|watsonx_llm")
# Back ends that run a checkpoint as it is, and so make the same system of it.
_TRANSFORMERS = ("hf", "hf-auto", "huggingface")
SERVING_ENGINES = ("vllm", "sglang", "trtllm")


class Identified(NamedTuple):
    system: System
    # Whether stored answers may stand in for the system's own, and whether some must be asked again first.
    reuse: Literal["freely", "after a check", "never"]


def identify(model: Any, arguments: Mapping[str, Any], must_exist: bool = False) -> Identified:
    """`model` is the name of one of lm-eval's back ends, or a model object.

    Unless they `must_exist`, weights that we cannot find are left to the back end, which may read object storage.
    """
    if not isinstance(model, str):
        return _object(model, arguments)
    name, given = shown_name(model, arguments), deciding(arguments)
    if model == "africa-baseline":
        fingerprint = digest([model, given.get("name", "naive_bayes"), given.get("train_language")])
        return Identified(System(name, fingerprint, "baseline"), "freely")
    if model == "africa-predictions":
        return Identified(System(name, given["contents"], "predictions"), "never")
    if given.get("base_url") or _HOSTED.fullmatch(model):
        return Identified(System(name, _server(model, given), "server"), "after a check")
    try:
        if given.get("pretrained"):
            return Identified(System(name, _checkpoint(model, arguments), "weights"), "freely")
    except SourceNotFoundError:
        if must_exist:
            raise
    files = {key: contents(Path(value)) for key, value in given.items() if _is_path(value)}
    return Identified(System(name, digest([model, given | files]), "weights" if files else "unseen"), "after a check")


def _is_path(value: object) -> bool:
    # Not Path.exists, which raises on text that is too long to be a path.
    return isinstance(value, str) and bool(value.strip("./")) and os.path.exists(value)  # noqa: PTH110


def _server(model: str, given: Mapping[str, Any]) -> str:
    address = str(given.get("base_url") or model).rstrip("/")
    # For a server, `pretrained` is another word for `model`.
    served = str(given.get("model") or given.get("pretrained"))
    others = {key: value for key, value in given.items() if key not in ("base_url", "model", "pretrained")}
    return digest([address, served, others])


def _checkpoint(model: str, arguments: Mapping[str, Any]) -> str:
    given = {key: value for key, value in deciding(arguments).items() if key not in VERSIONS and value is not None}
    sources = {key: pin(key, arguments) for key in SOURCES if given.get(key)}
    given |= {key: source.version for key, source in sources.items()}
    # Such as a file of steering vectors.
    given |= {key: contents(Path(value)) for key, value in given.items() if _is_path(value) and Path(value).is_file()}
    given["dtype"] = str(given.get("dtype", "auto")).removeprefix("torch.")
    if given["dtype"] == "auto":
        saved = sources["pretrained"].dtype
        # Only transformers keeps a checkpoint's float32. Serving engines halve it.
        given["dtype"] = "auto" if saved == "float32" and model in SERVING_ENGINES else saved
    return digest([None if model in (*_TRANSFORMERS, *SERVING_ENGINES) else model, given])


def _object(lm: Any, arguments: Mapping[str, Any]) -> Identified:
    description = Description(lm)
    settings = _as_first_seen(lm, description)
    name = shown_name(own_name(lm), arguments)
    if isinstance(getattr(lm, "base_url", None), str) or hasattr(lm, "model_call"):
        return Identified(System(name, settings, "server"), "after a check")
    weights = description.weights()
    # Where the description has gaps, all that is known of the object is that it is this one.
    mark = None if description.is_complete else vars(lm).setdefault("_africa_mark", uuid.uuid4().hex)
    system = System(name, digest([settings, weights, mark]), "weights" if weights else "unseen")
    return Identified(system, "freely" if weights and description.is_complete else "never")


def _as_first_seen(lm: Any, description: Description) -> str:
    return vars(lm).get("_africa_first_seen", {}).get(description.settings, description.settings)


@contextmanager
def staying_itself(lm: Any) -> Iterator[None]:
    """What a run changes on a model object, such as a count of its calls, does not make another system of it."""
    before = _as_first_seen(lm, Description(lm))
    try:
        yield
    finally:
        lm._africa_first_seen = {Description(lm).settings: before}
