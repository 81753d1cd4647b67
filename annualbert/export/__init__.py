"""A copy of the series that stands alone, for colleagues, an archive or the Hub."""
