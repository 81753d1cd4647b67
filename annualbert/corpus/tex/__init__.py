"""TeX to prose, without running TeX."""
