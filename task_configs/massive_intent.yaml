# The model ranks the 60 intents by log-likelihood.
task: "massive_{language}_intent"
dataset_path: massive
output_type: multiple_choice
test_split: test
fewshot_split: train
# The `default` prompt, under prompts/.
doc_to_text: massive/example.jinja
filter_list:
  - name: none
    filter:
      - function: take_first
metric_list:
  - {metric: intent_acc, aggregation: africa_mean, higher_is_better: true}
  # Rows that a server refused, or for which a predictions file names no label.
  - {metric: invalid, aggregation: africa_mean, higher_is_better: false}
  # Reported where they can be known; see docs/tasks.md.
  - {metric: unknown_tokens, aggregation: africa_ratio, higher_is_better: false}
metadata:
  version: 2
