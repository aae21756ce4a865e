"""Fewer garbage collections, for the tests and each Python that they start.

LiteLLM and LangGraph load a million objects. Walking them again and again is a third of a short process.
"""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
