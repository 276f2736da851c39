"""Tasks, training and scoring."""
