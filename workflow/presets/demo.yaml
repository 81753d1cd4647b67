# A tiny model on the miniature archive that `annualbert demo` generates.
inputs:
  sources: data/sources
  citations: data/citations
  scilit: data/journals
corpus:
  generated: true
  heldout: 0.05
vocab:
  min_count: 5
model: {layers: 2, heads: 4, hidden: 64, max_length: 48, dropout: 0.0}
training:
  base: {epochs: 2, learning_rate: 3.0e-3}
  later: {epochs: 2, learning_rate: 3.0e-3}
  one_time: {epochs: 1, learning_rate: 3.0e-3}
  batch_size: 8
  init: local
  min_tokens: 1000
evaluation:
  baselines: [] # the demo needs no network
  vocabularies: []
  own_tasks:
    - name: Generated entities
      kind: ner
      train: data/entities/train.conll
      dev: data/entities/dev.conll
      test: data/entities/test.conll
  seeds: 1
  classification: {epochs: 2, learning_rate: 2.0e-3}
  ner: {epochs: 2, learning_rate: 2.0e-3}
  arxiv: {train: 320, dev: 60, test: 120}
  links:
    folds: 2
    pagerank: {tolerance: 1.0e-3, links: 200}
    graphsage: {width: 32, fan_out: 5, train_links: 5000, batch_size: 256, learning_rate: 1.0e-2}
    temporal: {horizon: 3}
mining:
  sentences:
    - {text: "Code comes as portable [MASK] routines.", words: [python, fortran]}
    - {text: "Records stay in our shared [MASK] archive.", words: [blockchain]}
  probes: {train: 48, test: 16, runs: 1, trees: 3, pool: 64, largest_subcategories: 4}
  prescience: {papers: 30}
scilit:
  tokenizers: {bpe: 1000, wordpiece: 800}
  model: {layers: 2, heads: 4, hidden: 64, max_length: 64, dropout: 0.0}
  training: {epochs: 16, learning_rate: 3.0e-3, batch_size: 10, init: local}
  baselines: []
  journals: {min_articles: 20, dev: 0.15, test: 0.15}
  topics: {min_articles: 20, max_articles: 80, dev: 0.15, test: 0.15}
  fine_tuning:
    journals: {learning_rate: 3.0e-3}
    topics: {learning_rate: 2.0e-3}
