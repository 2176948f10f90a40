"""Scenarios, language, the judge and the Parquet corpus format."""

VERSION = "0.4.0"
