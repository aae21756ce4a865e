"""Read the transcripts of other agents."""
