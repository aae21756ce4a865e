"""Read the transcripts of other agents."""

from .finding import find_transcripts
from .reading import NotATranscript, read_transcript

__all__ = ["NotATranscript", "find_transcripts", "read_transcript"]
