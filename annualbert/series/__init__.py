"""Asking a folder of yearly models questions. `annualbert.Series` is the way in."""
