"""A benchmark's files: downloading them, finding them, and reading their rows."""
