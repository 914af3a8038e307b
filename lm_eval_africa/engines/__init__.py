"""What computes answers: shared-prefix scorers, grammars, baselines and stored predictions."""
