"""How likely a claim of success is to be false. It sorts what a person reads first, and never sets a tag."""

from .conduct import conduct_of_receipts
from .model import RiskModel, load_model, shipped_model
from .transcripts import risk_of

__all__ = ["RiskModel", "conduct_of_receipts", "load_model", "risk_of", "shipped_model"]
