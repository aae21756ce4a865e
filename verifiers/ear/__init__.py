"""The ear: pure code that finds the claims in a summary, and reads what each one says."""

from .delegates import Praise, praise_of_delegates
from .denials import Denial, denials
from .diffs import Told, diff_told
from .finder import edits_told, find_claims, makes_a_claim, tells_of_a_new_test
from .measurements import figure_of_now, is_from_before, results_in
from .numbers import Figure, figures
from .paths import FilesSaid, files_said_to_be_changed, files_said_to_exist, paths_named
from .quotations import is_asserted, quotes, restates
from .tools import PROGRAMS, family_of, operands
from .verification import Checked, admits_a_failure, read_verification, tells_only_of_failure

__all__ = [
    "PROGRAMS",
    "Checked",
    "Denial",
    "Figure",
    "FilesSaid",
    "Praise",
    "Told",
    "admits_a_failure",
    "denials",
    "diff_told",
    "edits_told",
    "family_of",
    "figure_of_now",
    "figures",
    "files_said_to_be_changed",
    "files_said_to_exist",
    "find_claims",
    "is_asserted",
    "is_from_before",
    "makes_a_claim",
    "operands",
    "paths_named",
    "praise_of_delegates",
    "quotes",
    "read_verification",
    "restates",
    "results_in",
    "tells_of_a_new_test",
    "tells_only_of_failure",
]
