"""Every touch of lm-eval. Python imports this file at every start, so it imports nothing itself."""
