# The task families of a benchmark that has an intent and spans for each utterance. A metric list opens with the
# primary metric.

# The model writes the intent and the slots.
- task: "{benchmark}_{language}"
  output_type: generate_until
  # The default prompt and the version are those of a benchmark that states none.
  doc_to_text: rules
  metadata: {version: 1}
  # The stop is dropped under a chat template. The token cap is set for each document.
  generation_kwargs: {until: ["\n\n"], do_sample: false, temperature: 0.0}
  filter_list:
    - {name: none, filter: [{function: take_first}, {function: africa_answer}]}
  metric_list:
    - {metric: exact_match, aggregation: africa_mean, higher_is_better: true}
    - {metric: intent_acc, aggregation: africa_mean, higher_is_better: true}
    - {metric: slot_f1, aggregation: africa_span_f1, higher_is_better: true}
    # Only with `scored_by: tokens`.
    - {metric: slot_token_f1, aggregation: africa_ratio, higher_is_better: true}
    - {metric: invalid, aggregation: africa_mean, higher_is_better: false}
    # Reported where they can be known; see docs/tasks.md.
    - {metric: cut_off, aggregation: africa_mean, higher_is_better: false}
    - {metric: unknown_tokens, aggregation: africa_ratio, higher_is_better: false}

# The model ranks the intents by log-likelihood.
- task: "{benchmark}_{language}_intent"
  output_type: multiple_choice
  doc_to_text: rules
  metadata: {version: 1}
  filter_list:
    - {name: none, filter: [{function: take_first}]}
  metric_list:
    - {metric: intent_acc, aggregation: africa_mean, higher_is_better: true}
    - {metric: weighted_f1, aggregation: africa_weighted_f1, higher_is_better: true}
    # Rows that a server refused, or for which a predictions file names no label.
    - {metric: invalid, aggregation: africa_mean, higher_is_better: false}
    - {metric: unknown_tokens, aggregation: africa_ratio, higher_is_better: false}
