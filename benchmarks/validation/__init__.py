"""`make validate`: the answers against a placebo, other seeds and outside ground truth."""
