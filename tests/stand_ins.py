"""Loopback stand-ins for providers. Each rejects what its documentation says that it rejects."""

import json

from support import SMOL, plan, tokenizer

ROWS = plan("masakhanews_sample").documents
OPENAI_FIELDS = {"model", "messages", "max_tokens", "max_completion_tokens", "temperature", "stop", "seed"}
SGLANG_SETTINGS = {"max_new_tokens", "temperature", "stop", "skip_special_tokens", "spaces_between_special_tokens"}


class RejectedError(Exception):
    pass


def require(condition, message):
    if not condition:
        raise RejectedError(message)


def words(count):
    return " ".join(f"note{number}" for number in range(count))


# From the right topic to the reasoning that a server takes out, and the text that it gives.
STYLES = {
    "terse": lambda topic: ("", topic),
    "explains first": lambda topic: ("", f"Some would say health. {words(500)}\n\nAnswer: {topic}"),
    "shows its reasoning": lambda topic: ("", f"<think>The topic is health.\n\n{words(700)}</think>\n\n{topic}"),
    "holds the opening mark": lambda topic: ("", f"The topic is health. {words(700)}</think>{topic}"),
    "drops gpt-oss's marks": lambda topic: ("", f"analysisThe topic is health. {words(700)}assistantfinal{topic}"),
    "hides its reasoning": lambda topic: (f"The topic is health. {words(700)}", topic),
}


class Provider:
    """A model that is always right, behind every provider's endpoint."""

    def __init__(self, style="terse", window=None, most_tokens=8192, rows=ROWS, says_window=True):
        self.style, self.window, self.most_tokens = STYLES[style], window, most_tokens
        self.says_window = says_window
        self.rows, self.tokens, self.asked, self.rejected = rows, tokenizer(SMOL), [], []

    def respond(self, method, path, body):
        endpoints = {
            "/v1/chat/completions": self.chat,
            "/v1/completions": self.completions,
            "/v1/messages": self.anthropic,
            "/generate": self.sglang,
        }
        if path == "/v1/models" and self.window and self.says_window:
            status, reply = 200, {"data": [{"id": "m", "max_model_len": self.window}]}
        elif method != "POST" or path not in endpoints:
            status, reply = 404, {}
        else:
            self.asked.append(request := json.loads(body))
            try:
                status, reply = 200, endpoints[path](request)
            except RejectedError as error:
                self.rejected.append(str(error))
                status, reply = 400, {"error": {"message": str(error), "type": "invalid_request_error"}}
        return status, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    def write(self, prompt, cap, stops):
        """The text, and whether the cap ended it."""
        require(isinstance(cap, int) and 0 < cap <= self.most_tokens, "max_tokens is too large")
        ids = prompt if isinstance(prompt, list) else self.tokens.encode(prompt, verbose=False)
        require(len(ids) + cap <= (self.window or 10**6), "the maximum context length is passed")
        shown = self.tokens.decode(ids)
        hidden, text = self.style(
            next((row["category"] for row in self.rows if row["headline"].strip() in shown), "sports")
        )
        room, written = cap - len(self.tokens.encode(hidden, add_special_tokens=False)), self._ids(text)
        text = self.tokens.decode(written[: max(0, room)])
        ends = [text.index(stop) for stop in stops or () if stop in text]
        return text[: min(ends, default=None)], room < len(written) and not ends

    def _ids(self, text):
        return self.tokens.encode(text, add_special_tokens=False, verbose=False)

    def chat(self, request):
        require(request.keys() <= OPENAI_FIELDS, f"unrecognized arguments: {request.keys() - OPENAI_FIELDS}")
        stops = request.get("stop") or []
        require(len(stops) <= 4 and all(isinstance(stop, str) and stop for stop in stops), "bad stop")
        if request["model"].startswith("gpt-5"):
            require(request["temperature"] == 1 and not request.keys() & {"stop", "max_tokens"}, "unsupported value")
        cap = request.get("max_completion_tokens") or request.get("max_tokens") or self.most_tokens
        text, is_cut = self.write("\n".join(message["content"] for message in request["messages"]), cap, stops)
        if is_cut and not text and request["model"].startswith("gpt-5"):
            require(False, "Could not finish the message because max_tokens or model output limit was reached.")
        message = {"role": "assistant", "content": text or None}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "length" if is_cut else "stop"}]}

    def completions(self, request):
        prompts = request["prompt"] if isinstance(request["prompt"], list) else [request["prompt"]]
        require(all(isinstance(prompt, str) or isinstance(prompt[0], int) for prompt in prompts), "bad prompt")
        choices = []
        for index, prompt in enumerate(prompts):
            # With no cap, OpenAI's is 16.
            text, is_cut = self.write(prompt, request.get("max_tokens", 16), request.get("stop"))
            choices.append({"index": index, "text": text, "finish_reason": "length" if is_cut else "stop"})
        return {"choices": choices}

    def anthropic(self, request):
        known = {"model", "messages", "max_tokens", "temperature", "stop_sequences", "system"}
        require(request.keys() <= known, "extra inputs are not permitted")
        stops = request.get("stop_sequences", [])
        require(all(isinstance(stop, str) and stop.strip() for stop in stops), "each stop must contain non-whitespace")
        require(all(message["role"] in ("user", "assistant") for message in request["messages"]), "unexpected role")
        prompt = "\n".join(part["text"] for message in request["messages"] for part in message["content"])
        text, is_cut = self.write(prompt, request.get("max_tokens"), stops)
        content = [{"type": "thinking", "thinking": "health"}, *([{"type": "text", "text": text}] if text else [])]
        return {"type": "message", "content": content, "stop_reason": "max_tokens" if is_cut else "end_turn"}

    def sglang(self, request):
        settings = request["sampling_params"]
        require(settings.keys() <= SGLANG_SETTINGS, "unexpected keyword argument")
        written = [self.write(ids, settings["max_new_tokens"], settings["stop"]) for ids in request["input_ids"]]
        return [
            {"text": text, "meta_info": {"finish_reason": {"type": "length" if is_cut else "stop"}}}
            for text, is_cut in written
        ]
