"""Reading stored runs, and all that is made from them. Nothing here imports lm-eval or torch."""
