# The model writes the article's topic.
task: "masakhanews_{language}_gen"
dataset_path: masakhanews
output_type: generate_until
test_split: test
fewshot_split: train
# The `default` prompt, under prompts/.
doc_to_text: masakhanews/definitions.jinja
generation_kwargs:
  # Dropped under a chat template. The token cap is set for each document.
  until: ["\n\n"]
  do_sample: false
  temperature: 0.0
filter_list:
  - name: none
    filter:
      - function: take_first
      - function: africa_topic
metric_list:
  - {metric: weighted_f1, aggregation: africa_weighted_f1, higher_is_better: true}
  - {metric: macro_f1, aggregation: africa_macro_f1, higher_is_better: true}
  - {metric: acc, aggregation: africa_mean, higher_is_better: true}
  - {metric: invalid, aggregation: africa_mean, higher_is_better: false}
  # Reported where they can be known; see docs/tasks.md.
  - {metric: truncated, aggregation: africa_mean, higher_is_better: false}
  - {metric: article_kept, aggregation: africa_mean, higher_is_better: true}
  - {metric: cut_off, aggregation: africa_mean, higher_is_better: false}
  - {metric: unknown_tokens, aggregation: africa_ratio, higher_is_better: false}
metadata:
  version: 2
