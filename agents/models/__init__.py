"""Metered calls to models, through LiteLLM or the user's own CLI."""
