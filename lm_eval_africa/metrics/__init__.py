"""Scores as functions of summed per-example counts, so that a resample is a matrix product."""
