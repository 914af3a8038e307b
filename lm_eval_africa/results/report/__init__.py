"""The report: one HTML file that opens offline, or the main table for a paper."""
