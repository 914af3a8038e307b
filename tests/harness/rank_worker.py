"""One process of a launched run. Writes what it scored and, on the first rank, the results."""

import json
import os
import sys
from pathlib import Path

from support import evaluate, hflm

from lm_eval_africa.harness.backends.hf import Transformers

model, folder = sys.argv[1], Path(sys.argv[2])
lm = hflm(model)
# HFLM sets these only when it sees several GPUs.
lm._rank, lm._world_size = int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1"))
scored = set()
for name in "rank", "generate":

    def watched(self, questions, fast, original=getattr(Transformers, name)):  # noqa: B008
        assert fast and self.can_be_fast()
        scored.update((question.task_name, question.request.doc_id) for question in questions)
        return original(self, questions, fast)

    setattr(Transformers, name, watched)
tasks = ["masakhanews_sample", "massive_sample_intent", "massive_sample"]
results = evaluate(lm, tasks, {"constrain": True}, limit=7, num_fewshot=2, apply_chat_template=True)
(folder / f"scored-{lm.rank}.json").write_text(json.dumps(sorted(scored)))
if results:
    samples = {
        task: [[row["arguments"], row["prediction"]] for row in rows] for task, rows in results["samples"].items()
    }
    signatures = [config["metadata"]["africa"]["signature"] for config in results["configs"].values()]
    (folder / "results.json").write_text(json.dumps([results["results"], samples, signatures]))
