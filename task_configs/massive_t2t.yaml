# The paper's bare "Annotate:" input, for fine-tuned checkpoints.
task: "massive_{language}_t2t"
dataset_path: massive
output_type: generate_until
test_split: test
fewshot_split: train
# The `default` prompt, under prompts/.
doc_to_text: massive/bare.jinja
generation_kwargs:
  # Dropped under a chat template. The token cap is set for each document.
  until: ["\n\n"]
  do_sample: false
  temperature: 0.0
filter_list:
  - name: none
    filter:
      - function: take_first
      - function: africa_annotation
metric_list:
  - {metric: exact_match, aggregation: africa_mean, higher_is_better: true}
  - {metric: intent_acc, aggregation: africa_mean, higher_is_better: true}
  - {metric: slot_f1, aggregation: africa_span_f1, higher_is_better: true}
  - {metric: slot_token_f1, aggregation: africa_ratio, higher_is_better: true}
  - {metric: invalid, aggregation: africa_mean, higher_is_better: false}
  # Reported where they can be known; see docs/tasks.md.
  - {metric: cut_off, aggregation: africa_mean, higher_is_better: false}
  - {metric: unknown_tokens, aggregation: africa_ratio, higher_is_better: false}
metadata:
  version: 2
  # Options whose default differs in this family.
  defaults: {gold: official}
