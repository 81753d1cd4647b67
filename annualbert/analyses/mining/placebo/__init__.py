"""The same questions of the real years and of shuffled ones, where nothing should be found."""
