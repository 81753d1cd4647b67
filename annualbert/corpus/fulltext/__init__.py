"""The full text of papers, from e-prints, PDFs and HTML."""
