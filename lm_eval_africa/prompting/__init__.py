"""From a task name and options to prompts that fit a model. Nothing here imports lm-eval."""
