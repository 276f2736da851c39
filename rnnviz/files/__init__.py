"""What users bring and take away: labelled data, model files and exports."""
