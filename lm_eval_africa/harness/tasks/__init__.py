"""Our tasks as lm-eval runs them."""
