# The model ranks the language's topics by log-likelihood.
task: "masakhanews_{language}"
dataset_path: masakhanews
output_type: multiple_choice
test_split: test
fewshot_split: train
# The `default` prompt, under prompts/.
doc_to_text: masakhanews/definitions.jinja
filter_list:
  - name: none
    filter:
      - function: take_first
metric_list:
  - {metric: weighted_f1, aggregation: africa_weighted_f1, higher_is_better: true}
  - {metric: macro_f1, aggregation: africa_macro_f1, higher_is_better: true}
  - {metric: acc, aggregation: africa_mean, higher_is_better: true}
  # Rows that a server refused, or for which a predictions file names no label.
  - {metric: invalid, aggregation: africa_mean, higher_is_better: false}
  # Reported where they can be known; see docs/tasks.md.
  - {metric: truncated, aggregation: africa_mean, higher_is_better: false}
  - {metric: article_kept, aggregation: africa_mean, higher_is_better: true}
  - {metric: unknown_tokens, aggregation: africa_ratio, higher_is_better: false}
metadata:
  version: 2
