"""The trainer beside the stock one, and what replay does to forgetting."""
