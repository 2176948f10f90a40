"""Scenarios whose tasks are sampled: the open table."""
