approve: null
corpus:
  exclude_revised: false
  generated: true
  heldout: 0.1
  max_unreadable: 0.01
  name: arxiv
  table:
    columns:
      abstract: null
      categories: null
      date: null
      id: null
      title: null
    date_format: null
    label_separator: null
    tex: null
frozen_through: null
fulltext:
  allow_missing_tars: false
  batch_gb: 20
  min_share: 0
  route: fast
  seconds_per_paper: 300
inputs:
  benchmarks: null
  citations: null
  metadata: dump.json
  scilit: null
  sources: sources
model:
  dropout: 0.1
  heads: 2
  hidden: 8
  layers: 1
  max_length: 32
rerun:
  max_gpu_hours: 8
runtime:
  checkpoint_minutes: 15
  log_seconds: 30
  micro_batch: 32
  placeholder_gpus: false
  save_margin_seconds: 180
seed: 0
store: store
training:
  base:
    epochs: 2
    learning_rate: 0.0002
  batch_size: 8
  frequency_bias: true
  init: roberta
  later:
    epochs: 1
    learning_rate: 0.0005
  mask_rate: 0.15
  min_tokens: 100
  one_time:
    epochs: 1
    learning_rate: 0.0002
    through: null
  tokens_per_year: null
  warmup: 0.06
  weight_decay: 0.01
vocab:
  max_new_words: null
  max_words: null
  min_count: 2
  through: null
years:
  allow_partial_last: false
  base: 2008
  fold: []
  last: 2010
