"""The trainer beside the stock one, and the measurements behind the fast recipe."""
