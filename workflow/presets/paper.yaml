# Undoes the departures from the paper that can be undone; docs/reference/method.md gives their reasons.
inputs:
  sources: data/sources
corpus:
  heldout: 0 # so no held-out loss is reported
  exclude_revised: false # a paper stays in the year of its first posting, with its latest text
fulltext:
  route: latexml
  batch_gb: 1 # LaTeXML is slow, and a batch has to fit in a wall limit
vocab:
  through: 2020 # one fixed vocabulary: every model then depends on the abstracts of every year
training:
  frequency_bias: false
evaluation:
  arxiv: {heldout_test: false}
  links: {graphsage: {pooling: cls, similarity: false}}
mining:
  probes: {pool: null, pooling: cls, heldout_test: false} # every run draws from the whole year
scilit:
  training: {packed: false, frequency_bias: false}
  tokenizers: {articles: 10000000}
  categories: {articles: null}
