"""Whether a command's failure counts. It may have broken first, or be meant to fail."""
