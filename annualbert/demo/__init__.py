"""A generated miniature of arXiv, in its real raw formats, with facts planted in known years."""

from annualbert.demo.miniature import write_miniature

__all__ = ["write_miniature"]
