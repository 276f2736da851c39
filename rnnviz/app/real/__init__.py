"""The Real text page."""
