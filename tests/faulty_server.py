"""A chat server that is right unless it is told to fail."""

import json

from support import evaluate, plan

TASK = "masakhanews_sample_gen"
ROWS = plan(TASK).documents
FILTERED = 400, {}, {"error": {"code": "content_filter", "message": "filtered"}}
DOWN = 503, {}, {"error": "overloaded"}


def says(text, **more):
    return 200, {}, {"choices": [{"index": 0, "text": text, "message": {"role": "assistant", "content": text}, **more}]}


class Api:
    """Always right, unless `fault(row, request)` gives another reply."""

    def __init__(self, rows=ROWS):
        self.rows, self.asked, self.fault = rows, [], lambda row, request: None

    def respond(self, method, path, body):
        if method != "POST":
            return 404, {}, b""
        request = json.loads(body)
        prompt = request["messages"][-1]["content"] if "messages" in request else str(request["prompt"])
        row = max(
            (row for row in self.rows if row["headline"].strip() in str(prompt)), key=lambda r: len(r["headline"])
        )
        self.asked.append(row["id"])
        status, headers, reply = self.fault(row, request) or says(row["category"])
        encoded = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        return status, {"Content-Type": "application/json"} | headers, encoded

    def run(self, model="local-chat-completions", tasks=TASK, model_args=None, **arguments):
        self.asked.clear()
        model_args = {"model": "m", "base_url": self.url} | (model_args or {})
        return evaluate(model, tasks, model_args=model_args, **{"apply_chat_template": True} | arguments)
