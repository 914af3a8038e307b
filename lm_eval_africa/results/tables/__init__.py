"""Scores laid out as system × language tables, and their forms for the terminal and for papers."""
