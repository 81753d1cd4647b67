"""One language model per year of science."""

__version__ = "0.1.0"
