"""Text to tokens, and a token to its features."""
