"""What each of lm-eval's classes for servers accepts and can do, and what its requests need to be valid."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import Any, Literal

from lm_eval.api.instance import Instance

from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.backends import responses
from lm_eval_africa.harness.backends.client import Client
from lm_eval_africa.harness.backends.questions import Keep, Question
from lm_eval_africa.harness.backends.server import Server
from lm_eval_africa.harness.backends.tokens import is_lm_evals
from lm_eval_africa.harness.backends.windows import served_window
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.chat import PROBE
from lm_eval_africa.prompting.settings import ModelView

Takes = Literal["text", "conversations", "either"]


class Api(Server):
    """Any subclass of lm-eval's TemplateAPI."""

    def __init__(self, lm: Any, model: ModelView, keep: Keep) -> None:
        super().__init__(lm, model, keep)
        self.can_rank = self.can_rank and model.encoder is not None
        self._own_payload = lm._create_payload

    @classmethod
    def sends_text(cls, lm: Any) -> bool:
        return not lm.tokenized_requests

    @classmethod
    def bos(cls, lm: Any, chat: bool, model_args: Mapping[str, Any]) -> bool | None:
        """lm-eval adds none by default. A server that is sent text adds its own."""
        return not cls.sends_text(lm) and bool(lm.add_bos_token or model_args.get("add_bos_token", not chat))

    @classmethod
    def window(cls, lm: Any, model_args: Mapping[str, Any]) -> int | None:
        return served_window(lm, model_args)

    def as_done(self, settings: dict[str, Any]) -> dict[str, Any]:
        """A server samples at any temperature above 0, and lm-eval sets 1 for some model names."""
        asked = PROBE if self.takes(self.lm) == "conversations" else "a"
        sent = self._own_payload(asked, generate=True, gen_kwargs=deepcopy(settings), seed=0) if self._is_usual else {}
        temperature = float(sent.get("sampling_params", sent).get("temperature", settings.get("temperature", 0)))
        return settings | {"temperature": temperature, "do_sample": temperature > 0}

    def payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        # With no end-of-sequence text, a class's own default applies, as it does in lm-eval's concurrent calls.
        if kwargs.get("eos", "") is None:
            del kwargs["eos"]
        return self._own_payload(*args, **kwargs)

    def rank(self, questions: list[Question], fast: bool) -> None:
        encoder = self.model.encoder
        if encoder and self.sends_text(self.lm):
            context, labels = questions[0].context, questions[0].labels
            for label, ids in zip(labels, encoder.labels(context, labels), strict=True):
                if encoder.whole(context + label) != [*encoder.context(context).ids(), *ids]:
                    raise UserError(
                        f"One token spans the prompt's end and the label {label.strip()!r}, so a server that is sent "
                        "text cannot score it. Set tokenized_requests=True in --model_args."
                    )
        super().rank(questions, fast)

    @property
    def _is_usual(self) -> bool:
        """Whether its requests and replies have a form that we know."""
        return is_lm_evals(self._own_payload) and is_lm_evals(self.lm.parse_generations)

    @contextmanager
    def connected(self, client: Client) -> Iterator[None]:
        lm, is_usual = self.lm, is_lm_evals(self.lm.parse_generations)
        own_call, own_parse = lm.model_call, lm.parse_generations

        def call(**arguments: Any) -> Any:
            reply = own_call(**arguments)
            responses.check(reply, len(arguments["messages"]), is_usual)
            if is_usual and not arguments.get("generate", True) and not responses.has_prompt_scores(reply):
                raise NotImplementedError
            return reply

        def parse(outputs: Any, **arguments: Any) -> list[Any]:
            texts = own_parse(outputs=outputs, **arguments)
            return responses.answers(outputs, texts) if is_usual else texts

        changes = {"model_call": partial(client.patiently, call), "parse_generations": parse}
        # Prompts have been fitted already, and lm-eval must not cut them again.
        changes |= {"_create_payload": self.payload, "max_length": sys.maxsize, "_concurrent": 1, "max_retries": 1}
        with client.in_charge_of("api_models"), patched(lm, **changes):
            yield


class Completions(Api):
    """OpenAI-style completions, and SGLang's own endpoint."""

    @classmethod
    def takes(cls, lm: Any) -> Takes:
        return "text" if is_lm_evals(type(lm)._create_payload) else "either"

    def payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        payload, special, marks = super().payload(*args, **kwargs), self.model.special_tokens, self.model.marks
        # Only where it matters, since it is not a part of OpenAI's interface.
        if special and special.search(f"{marks.opening} {marks.closing} {marks.answer_start}"):
            settings = payload.get("sampling_params", payload)
            settings.setdefault("skip_special_tokens", False)
            settings.setdefault("spaces_between_special_tokens", False)
        return payload


class ChatCompletions(Api):
    can_rank = False
    can_lift_cap = True

    @classmethod
    def takes(cls, lm: Any) -> Takes:
        return "conversations"


class Anthropic(ChatCompletions):
    takes_a_seed = False
    can_lift_cap = False


class LiteLlm(ChatCompletions):
    def payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """lm-eval takes base_url and does not pass it on, so requests would go to the provider's own address."""
        address = {"api_base": self.lm.base_url.removesuffix("/chat/completions")} if self.lm.base_url else {}
        return address | super().payload(*args, **kwargs)


class Gguf(Server):
    """lm-eval's class for llama.cpp's server. It sends no cap, and none of the generation settings but the stops."""

    @classmethod
    def sends_text(cls, lm: Any) -> bool:
        return True

    def as_done(self, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"do_sample": bool(settings.get("temperature"))}

    def write(self, requests: list[Instance]) -> list[Any]:
        [(prompt, given)] = [request.args for request in requests]
        settings = {name: value for name, value in given.items() if name not in ("until", "max_gen_toks", "do_sample")}
        if settings.get("temperature") and self.model.sampling_seed is not None:
            settings.setdefault("seed", self.model.sampling_seed)
        stops = [given["until"]] if isinstance(given["until"], str) else given["until"]
        reply = self._post(settings | {"prompt": prompt, "stop": stops, "max_tokens": given["max_gen_toks"]})
        return responses.answers(reply, [reply["choices"][0]["text"]])

    @contextmanager
    def connected(self, client: Client) -> Iterator[None]:
        def post(payload: dict[str, Any]) -> Any:
            reply = connections.post(f"{self.lm.base_url}/v1/completions", json=payload).json()
            responses.check(reply, 1, has_usual_form=True)
            return reply

        def score(context: str, continuation: str) -> Any:
            asked = {"prompt": context + continuation, "max_tokens": 1, "echo": True, "temperature": 0}
            reply = self._post(asked | {"logprobs": self.lm.logprobs})
            if not responses.has_prompt_scores(reply):
                raise NotImplementedError
            return reply

        self._post = partial(client.patiently, post)
        with client.in_charge_of("gguf") as connections, patched(self.lm, gguf_completion=score):
            yield
