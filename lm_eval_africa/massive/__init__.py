"""MASSIVE: intents and slots in 52 locales (FitzGerald et al. 2022, arXiv 2204.08582)."""
