"""Each chart once, as a Vega-Lite specification, for the page and for files."""
