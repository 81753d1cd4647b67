# The fast recipe at any size. It was chosen on a small model: see docs/speed.md.
model: {dropout: 0.0}
training: {recipe: fast}
