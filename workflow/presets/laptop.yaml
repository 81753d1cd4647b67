# A small model on titles and abstracts, for a first real series without a GPU.
corpus:
  heldout: 0.05
vocab:
  min_count: 10 # the output layer is most of the cost: on the whole Kaggle file, 50 is faster
model: {layers: 2, heads: 4, hidden: 128, max_length: 128, dropout: 0.0}
training:
  base: {learning_rate: 3.0e-3}
  later: {learning_rate: 2.0e-3}
  one_time: {learning_rate: 3.0e-3}
  batch_size: 16
  init: local
runtime:
  checkpoint_minutes: 2
