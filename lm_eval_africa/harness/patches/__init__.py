"""What wraps lm-eval's own functions."""
