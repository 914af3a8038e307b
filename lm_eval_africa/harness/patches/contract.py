"""The lm-eval internals that the plugin relies on.

By module: each name, the parameters that it must take and, after a dot, the attributes that it must set or read.
"""

import inspect
from operator import attrgetter
from types import ModuleType

_MODEL = {"_encode_pair": "context continuation", "tok_encode": "string add_special_tokens", "max_length": ""}
CONTRACT = {
    "lm_eval.tasks._index": {
        "TaskIndex.process_cfg": "cfg path index_",
        "Entry": "kind yaml_path cfg",
        "Kind.PY_TASK": "",
    },
    "lm_eval.tasks._factory": {
        "TaskFactory.__init__": "meta ._meta",
        "TaskFactory._load_full_config": "entry overrides",
        "TaskFactory._build_group": "group_name raw_cfg overrides registry",
        "TaskFactory._build_task": "entry overrides",
        "ConfigurableTask": "config",
    },
    "lm_eval.models.api_models": {
        "TemplateAPI.model_call": "messages",
        "TemplateAPI._create_payload": "messages eos",
        "TemplateAPI.__init__": "._concurrent ._max_gen_toks ._seed",
        "TemplateAPI.parse_generations": "outputs",
    },
    "lm_eval.models.gguf": {"GGUFLM": "base_url"},
    "lm_eval.tasks.manager": {
        "TaskManager.__init__": "include_path include_defaults metadata .include_path ._factory ._index "
        "._all_tasks ._all_groups ._all_subtasks",
        "TaskManager._load_spec": "spec",
    },
    "lm_eval.evaluator": {
        "evaluate": "lm task_dict limit samples system_instruction apply_chat_template fewshot_as_multiturn",
        "simple_evaluate": "model model_args tasks task_manager metadata evaluation_tracker num_fewshot predict_only",
        "add_env_info": "storage",
        "get_git_commit_hash": "",
        "_handle_back_comp": "nested_dict",
    },
    "lm_eval.api.task": {
        "ConfigurableTask.__init__": "config ._aggregation_list",
        "ConfigurableTask.build_all_requests": "limit samples rank world_size ._instances",
        "ConfigurableTask.doc_iterator": "limit samples rank world_size",
        "ConfigurableTask.set_fewshot_seed": "seed",
        "ConfigurableTask.override_metric": "metric_name",
        "ConfigurableTask.dump_config": "",
    },
    "lm_eval.api.model": {"CachingLM": "lm", "CacheHook.add_partial": "attr req res"},
    "lm_eval._cli.harness": {"HarnessCLI.execute": "args"},
    "lm_eval.config.evaluate_config": {
        "EvaluatorConfig._configure": "",
        "EvaluatorConfig.process_tasks": "metadata",
    },
    "lm_eval.models.huggingface": {
        f"HFLM.{name}": parameters
        for name, parameters in {
            **_MODEL,
            "_create_model": "pretrained",
            "_model_call": "inps",
            "_detect_batch_size": "",
            "tok_decode": "tokens skip_special_tokens",
            "_model_generate": "context max_length stop",
            "_loglikelihood_tokens": "requests",
            "tok_batch_encode": "strings left_truncate_len",
        }.items()
    },
    "lm_eval.models.vllm_causallms": {
        f"VLLM.{name}": parameters
        for name, parameters in {
            **_MODEL,
            "_model_generate": "requests generate sampling_params",
            "_parse_logprobs": "tokens outputs ctxlen",
            "modify_gen_kwargs": "gen_kwargs",
        }.items()
    },
}


def verify(module: ModuleType) -> None:
    for name, needs in CONTRACT[module.__name__].items():
        try:
            found = inspect.unwrap(attrgetter(name)(module))
        except AttributeError:
            raise LookupError(f"this lm-eval has no {name}; lm-eval 0.4.13 does") from None
        for need in needs.split():
            if need.startswith("."):
                is_met = need[1:] in found.__code__.co_names
            else:
                is_met = need in inspect.signature(found).parameters
            if not is_met:
                raise LookupError(f"in this lm-eval {name} has no {need}; in lm-eval 0.4.13 it does")
