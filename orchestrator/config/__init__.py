"""Where settings come from: flags, countersign.toml, a jobs file, and what the repository shows."""
