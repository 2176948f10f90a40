"""Reading sensor logs."""
