"""From demonstrations to beliefs."""
