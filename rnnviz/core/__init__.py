"""The cells, the loop over time, the model and the trace."""
