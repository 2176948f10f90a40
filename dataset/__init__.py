"""Scenarios, language, the judge and the Parquet corpus format."""
