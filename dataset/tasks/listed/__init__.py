"""Scenarios whose patterns are listed in full, as the paper's are."""
