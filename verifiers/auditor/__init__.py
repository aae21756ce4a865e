"""The model from another maker. It can point at evidence and ask for more, and never sets a tag."""
