"""The benchmarks, and the tasks, groups and options that they give."""
