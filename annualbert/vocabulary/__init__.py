"""The shared whole-word vocabulary, and the tokens that it makes of each year."""
