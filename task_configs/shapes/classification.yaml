# The task families of a benchmark that has one label for each text. A metric list opens with the primary metric.

# The model ranks the labels by log-likelihood.
- task: "{benchmark}_{language}"
  output_type: multiple_choice
  # The default prompt and the version are those of a benchmark that states none.
  doc_to_text: definitions
  metadata: {version: 1}
  filter_list:
    - {name: none, filter: [{function: take_first}]}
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

# The model writes the label.
- task: "{benchmark}_{language}_gen"
  output_type: generate_until
  doc_to_text: definitions
  metadata: {version: 1}
  # The stop is dropped under a chat template. The token cap is set for each document.
  generation_kwargs: {until: ["\n\n"], do_sample: false, temperature: 0.0}
  filter_list:
    - {name: none, filter: [{function: take_first}, {function: africa_answer}]}
  metric_list:
    - {metric: weighted_f1, aggregation: africa_weighted_f1, higher_is_better: true}
    - {metric: macro_f1, aggregation: africa_macro_f1, higher_is_better: true}
    - {metric: acc, aggregation: africa_mean, higher_is_better: true}
    - {metric: invalid, aggregation: africa_mean, higher_is_better: false}
    - {metric: truncated, aggregation: africa_mean, higher_is_better: false}
    - {metric: article_kept, aggregation: africa_mean, higher_is_better: true}
    - {metric: cut_off, aggregation: africa_mean, higher_is_better: false}
    - {metric: unknown_tokens, aggregation: africa_ratio, higher_is_better: false}
