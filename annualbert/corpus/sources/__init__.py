"""Bulk tars and loose papers in; their text kept in the store, so that they can be deleted."""
