"""Extracts the text of bulk tars and loose papers into the store, so they can be deleted."""
