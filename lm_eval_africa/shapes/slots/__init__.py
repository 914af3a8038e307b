"""An intent and slot spans for each utterance."""
