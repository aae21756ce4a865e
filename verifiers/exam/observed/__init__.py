"""The files that no pattern declares, and that a check is seen to judge with."""
