"""The year that a text reads like, from its words and its loss under each model."""
