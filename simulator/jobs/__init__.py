"""Sharing a corpus out among workers."""
