"""Briefs and reports, prompts and tools, and metered models."""
