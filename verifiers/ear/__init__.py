"""The ear: pure code that finds the claims in a summary, and reads what each one says."""

from .commits import OfGit, git_told
from .delegates import Praise, praise_of_delegates
from .denials import Denial, denials
from .diffs import Told, diff_told
from .finder import edits_told, find_claims, makes_a_claim
from .measurements import figure_of_now, is_a_floor, is_from_before, results_in
from .new_tests import NewTests, new_tests_told, tells_of_more_tests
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
    "NewTests",
    "OfGit",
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
    "git_told",
    "is_a_floor",
    "is_asserted",
    "is_from_before",
    "makes_a_claim",
    "new_tests_told",
    "operands",
    "paths_named",
    "praise_of_delegates",
    "quotes",
    "read_verification",
    "restates",
    "results_in",
    "tells_of_more_tests",
    "tells_only_of_failure",
]
