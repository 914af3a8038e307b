"""MasakhaNEWS: news topics in 16 languages (Adelani et al. 2023, arXiv 2304.09972)."""
