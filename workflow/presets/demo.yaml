# A tiny model on the miniature archive that `python -m annualbert.demo` generates.
inputs:
  sources: data/sources
corpus:
  generated: true
  heldout: 0.05
vocab:
  min_count: 5
model: {layers: 2, heads: 4, hidden: 64, max_length: 48, dropout: 0.0}
training:
  base: {learning_rate: 3.0e-3}
  later: {learning_rate: 3.0e-3}
  one_time: {learning_rate: 3.0e-3}
  batch_size: 8
  init: local
  min_tokens: 1000
