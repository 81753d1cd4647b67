# The fast recipe at any size. It was chosen on a small model: see docs/reference/method.md.
model: {dropout: 0.0}
training: {recipe: fast}
