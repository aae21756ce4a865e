"""The boundary: the exam, the ear, one judge for each kind of claim, the auditor and the tag."""
