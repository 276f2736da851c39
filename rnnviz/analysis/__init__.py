"""Numbers derived from a trace or from labelled sentences."""
