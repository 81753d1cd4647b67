# A small model on titles and abstracts, for a first real series without a GPU.
corpus:
  heldout: 0.05
vocab:
  min_count: 10 # the output layer is most of the cost: on the whole Kaggle file, 50 is faster
model: {layers: 2, heads: 4, hidden: 128, max_length: 128, dropout: 0.0}
training:
  recipe: fast
evaluation:
  baselines: [] # a base-size model takes over an hour a task on a CPU
  seeds: 2
  classification: {learning_rate: 5.0e-4}
  ner: {epochs: 4, learning_rate: 2.0e-3}
  arxiv: {train: 1500, dev: 300, test: 1000}
  links:
    test_links: 10000
    pagerank: {tolerance: 1.0e-4, links: 2000}
    graphsage: {width: 64, train_links: 50000, learning_rate: 5.0e-3}
mining:
  probes: {train: 400, test: 100, runs: 4, trees: 25, pool: 600}
  heldout_papers: 200
  shifts: {papers: 10000}
  prescience: {papers: 200}
scilit:
  tokenizers: {bpe: 8000, wordpiece: 8000}
  model: {layers: 2, heads: 4, hidden: 128, max_length: 128, dropout: 0.0}
  training: {learning_rate: 3.0e-3, batch_size: 8, init: local}
  baselines: []
  topics: {dev: 0.083, test: 0.09}
  fine_tuning:
    journals: {learning_rate: 5.0e-4}
    topics: {learning_rate: 5.0e-4}
runtime:
  checkpoint_minutes: 2
