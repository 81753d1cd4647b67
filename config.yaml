# The paper's sizes. Edit this file, or overlay any part of it with `--configfile FILE`;
# workflow/presets/ has overlays for a laptop and for the paper's exact method.

years:
  base: 2008 # the first model, trained on this and every earlier year
  last: 2020 # the last model; later papers are left out
  step: 1 # years from one model to the next; 10 gives a model a decade, named by its last year
  fold: [] # years too small for a model of their own: each joins the next year
  allow_partial_last: false # train the last year even if the dump lacks its final months

inputs: # each is a path, a glob, a list or null; a yearly series needs only `metadata`
  metadata: data/arxiv-metadata-oai-snapshot.json # arXiv's titles and abstracts, or your corpus
  sources: null # for full text: arXiv's bulk tars or folders of papers, such as data/sources
  citations: null # for link prediction: MAG's files, OpenAlex's works or an edge list
  scilit: null # for ScilitBERT: journal abstracts as tables, Crossref, OpenAlex or Web of Science
  benchmarks: null # a folder of labelled data sets: see docs/guides/evaluation.md

corpus:
  name: arxiv # the folder under results/corpus/
  noun: null # what reports call a text: speech, or [index, indices]; null is paper or document
  generated: false # label the report and the model cards as made from generated text
  passage_words: 100 # longest passage when a text of over 600 words is cut; null never cuts
  heldout: 0.01 # share of each year's papers or passages kept out of training
  exclude_revised: true # train on a revised paper in the year of its latest version, not its first
  max_unreadable: 0.01 # stop if a larger share of the records cannot be read
  table: # only for a corpus of your own as CSV, xlsx, JSON or parquet: see docs/reference/metadata.md
    columns: # your columns' names, with dots if nested (meta.date); null tries the usual names
      id: null # a stable identifier
      date: null # a date or a year
      title: null # optional
      abstract: null # the text
      categories: null # labels
    date_format: null # such as "%d/%m/%Y"
    label_separator: null # the text between labels in one cell, such as ";"
    tex: null # whether the text holds TeX; null assumes so only for papers with arXiv ids

fulltext: # only with `inputs.sources`: see docs/guides/full-text.md
  route: fast # how LaTeX becomes text: fast, or latexml as in the paper
  seconds_per_paper: 300 # time limit for one paper; past it, latexml falls back to fast
  batch_gb: 20 # gigabytes of tars in one extraction job
  min_share: 0.9 # refuse a year in which a smaller share of the papers has full text
  allow_missing_tars: false # train a year even if some tars in arXiv's manifest are missing

vocab:
  min_count: null # uses before a word joins the vocabulary; null is 50, or 5 with `training.start`
  through: null # the first model gets the words counted up to this year; null is the base year
  max_words: null # a cap on the whole vocabulary; the most frequent words enter first
  max_new_words: null # a cap on the words that enter in each year after the base year

model:
  layers: 12 # transformer layers
  heads: 12 # attention heads
  hidden: 768 # width; the feed-forward layers are four times as wide
  max_length: 512 # tokens in a packed block, and the longest input
  dropout: 0.1 # dropout rate of hidden states and attention

training: # a null is chosen from the model's size and the amount of text: see docs/reference/method.md
  start: null # a pretrained model to continue, as {model: NAME, cutoff: 2018}: see docs/guides/pretrained.md
  recipe: paper # the paper's optimizer and masking, or fast: see docs/reference/method.md
  base: # the first model
    epochs: null # passes over its text; null gives 2 on the paper's full text
    learning_rate: null # the peak rate; null gives 2.0e-4 at the paper's size
  later: # each later year, continued from the year before
    epochs: null # passes over its text; null gives 1 on the paper's full text
    learning_rate: null # the peak rate; null gives 1.0e-4 at the paper's size
  one_time: # M_all, one model trained from scratch on all years shuffled together
    epochs: null # passes over its text; null gives 1 on the paper's full text
    learning_rate: null # the peak rate; null gives 2.0e-4 at the paper's size
    through: last # its last year; name one to keep M_all when you add years; null trains no M_all
  batch_size: null # blocks of `model.max_length` tokens in a step, over all GPUs together
  warmup: 0.06 # share of each model's steps in which the learning rate rises to its peak
  weight_decay: 0.01 # applied to weight matrices only
  mask_rate: null # share of the words to predict; null is 0.15, or 0.3 with `recipe: fast`
  frequency_bias: true # start the output bias at the words' log frequencies
  init: null # initial weights: roberta, or local (attention on nearby words) for short runs
  replay: 0.0 # mix earlier years into each later one; 0.25 adds a quarter as much text again
  min_tokens: null # refuse a year with fewer tokens; null is 100,000, or 10,000 with `start`
  tokens_per_year: null # give every year this many tokens, from a random sample of its papers

evaluation: # `snakemake evaluate`: see docs/guides/evaluation.md
  models: [M_t, M_all] # your models to test; M_t is the one of each task's year, or write M_2012
  baselines: # each a Hugging Face name or a folder, with an optional `subfolder` and `revision`
    - {name: BERT, model: google-bert/bert-base-cased} # cased, as in the paper's Table 1
    - {name: BioBERT, model: dmis-lab/biobert-v1.1} # BERT, continued on PubMed
    - {name: SciBERT, model: allenai/scibert_scivocab_uncased} # trained on Semantic Scholar
    - {name: BiomedBERT, model: microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract} # PubMed only
  vocabularies: # further models, used only to compare vocabularies
    - {name: ScholarBERT, model: globuslabs/ScholarBERT} # trained on Public Resource's articles
  tasks: null # a list of the paper's tasks; null runs every task whose data you have
  own_tasks: [] # data sets of your own
  walk_forward: [] # labelled, dated tables to predict year by year: see docs/guides/walk-forward.md
  seeds: 3 # fine-tuning runs of each model on each task
  classification: # fine-tuning for labels of texts and of pairs
    epochs: 4 # passes over the training set
    batch_size: 16 # examples in a step
    learning_rate: 2.0e-5 # the peak rate
    warmup: 0.0 # share of the steps in which the rate rises; it then falls linearly to zero
    weight_decay: 0.01 # AdamW's, applied to weight matrices only
    max_length: 512 # tokens read of a text, or the model's own limit if that is lower
    check_steps: 100 # steps between scores on the dev set; null is once an epoch
  ner: # fine-tuning for named entities
    epochs: 10 # passes over the training set
    batch_size: 32 # sentences in a step
    learning_rate: 2.0e-5 # the peak rate
    warmup: 0.06 # share of the steps in which the rate rises; it then falls linearly to zero
    weight_decay: 0.0 # AdamW's, applied to weight matrices only
    max_length: 512 # tokens; a longer sentence is tagged in parts
    check_steps: null # steps between scores on the dev set; null is once an epoch
  arxiv: # sizes of the tasks sampled from the corpus; a smaller corpus gives smaller sets
    train: 20000 # papers
    dev: 2000 # papers
    test: 4000 # papers
    heldout_test: true # test only on papers that the series has not read; the paper used false
  links: # citation link prediction, with `inputs.citations`: see docs/guides/links.md
    folds: 5 # cross-validation folds of the links
    test_links: null # score a sample of this many links in each fold or year; null scores them all
    pagerank: # personalized PageRank
      restart: 0.15 # the chance that a random walk returns to its start
      tolerance: 1.0e-5 # error of the approximation; lower is more exact and slower
      links: 20000 # PageRank is slow, so it is scored on a sample of this many links
    graphsage: # a GraphSAGE network of two layers
      width: 256 # units in each layer
      fan_out: 10 # neighbours sampled in each layer
      train_links: 2000000 # links sampled for training, each with one non-link
      batch_size: 1024 # links in a step
      learning_rate: 1.0e-3 # Adam's
      pooling: mean # a paper's vector is the mean of its tokens, or cls as in the paper
      similarity: true # also tell the classifier how alike two papers are; the paper used false
    temporal: # train on the graph of one year, and predict the links of later years
      t0: 2014 # the year of the training graph; null skips this test
      horizon: 6 # years after t0 to predict

mining: # `snakemake mine`: see docs/guides/mining.md
  sentences: null # each with one [MASK]: see docs/guides/words.md; on arXiv, null uses the paper's Fig. 5
  top_words: 5 # how many of each model's likeliest words to list for a [MASK]
  probes: # random forests on each model's vectors of each year's abstracts
    train: 1600 # abstracts; a smaller year is split in the same proportion
    test: 200 # abstracts
    heldout_test: true # test only on papers that no model has read; the paper used false
    runs: 50 # repetitions, each on a sample with its own seed
    trees: 100 # trees in each forest
    pool: 20000 # abstracts of each year to embed and then sample from; null is the whole year
    largest_subcategories: 10 # one probe is repeated on only this many of the largest subcategories
    pooling: mean # an abstract's vector is the mean of its tokens, or cls as in the paper
  interpolation_year: 2014 # compare its model with averages of models around it; null skips this
  heldout_papers: 1000 # held-out papers of each year, to measure losses and to test dating
  shuffled_control: false # as a control, train the later years again on shuffled papers
  shifts: # words whose meaning moved
    words: 30 # how many to list
    min_count: 50 # a word must be in this many abstracts of each period
    contexts: 500 # uses of a word that are read in each period
    papers: 50000 # abstracts that are read in each period
    early: null # the first period, such as [2009, 2012]; null chooses from the series' years
    late: null # the second period; give both or neither
  words: [] # words or phrases to follow year by year; empty follows the clearest shifts
  prescience: # how much less a text surprises a later model
    horizon: 5 # years between the text and the later model
    papers: 2000 # abstracts or passages to score in each year; null scores them all

scilit: # `snakemake scilit`, with `inputs.scilit`: see docs/guides/scilit.md
  window: # the publication dates to keep; each end is a year, a month or null
    first: 2017-01 # included
    last: 2021-03 # included
  table: # for CSV, JSON or parquet; Crossref, OpenAlex and Web of Science need nothing
    columns: # your columns' names; null tries the usual names
      id: null # used only if it is a DOI
      date: null # a date or a year
      title: null # optional
      abstract: null # the text
      categories: null # topics; the first is the article's label
      journal: null # the journal's name
    date_format: null # such as "%d/%m/%Y"
    label_separator: null # the text between topics in one cell, such as ";"
    tex: null # whether the text holds TeX; null assumes so only for papers with arXiv ids
  min_sentences: 4 # abstracts with fewer sentences are dropped
  heldout: 0.01 # share of articles kept out of pretraining, besides the tasks' test articles
  tokenizers: # both cased
    bpe: 52000 # size of the model's own vocabulary
    wordpiece: 32000 # size of a second vocabulary, used only for comparison
    articles: 1000000 # both are learned from a sample of this many articles
  model: # RoBERTa at half its depth
    layers: 6 # transformer layers
    heads: 12 # attention heads
    hidden: 768 # width
    max_length: 512 # tokens in the longest input
    dropout: 0.1 # dropout rate of hidden states and attention
  training: # the paper's Table I, on one GPU
    epochs: 2 # passes over the abstracts
    learning_rate: 5.0e-5 # the peak rate
    batch_size: 20 # abstracts in a step
    packed: true # pack a batch's tokens into full blocks; false pads each abstract to its own row
    warmup: 0.048 # share of the steps in which the rate rises, as RoBERTa's 24,000 of 500,000
    weight_decay: 0.01 # AdamW's, applied to weight matrices only
    beta2: 0.999 # AdamW's
    epsilon: 1.0e-8 # AdamW's
    mask_rate: 0.15 # share of the tokens to predict
    frequency_bias: true # start the output bias at the tokens' log frequencies
    init: roberta # initial weights: roberta, or local for small models
  baselines: # written like `evaluation.baselines`
    - {name: RoBERTa, model: FacebookAI/roberta-base} # general English
    - {name: SciBERT, model: allenai/scibert_scivocab_cased} # cased, as in the paper
  seeds: 1 # fine-tuning runs of each model on each task
  journals: # Journal Finder; pretraining leaves out its test set, so a change here retrains
    min_articles: 200 # leave out a journal with fewer articles
    max_articles: null # take at most this many articles of a journal
    only: [] # journals to choose from; empty is all
    dev: 0.083 # share of each journal's articles
    test: 0.09 # share of each journal's articles
  topics: # topic classification; a change here also retrains
    min_articles: 200 # leave out a topic with fewer articles
    max_articles: 2000 # take at most this many articles of a topic
    only: [] # topics to choose from; empty is all
    dev: 0.024 # share of each topic's articles
    test: 0.024 # share of each topic's articles
  max_task_articles: 1000000 # refuse a larger task; the paper's have under 500,000
  fine_tuning: # the paper's Table III
    journals: # Journal Finder, the same for every model
      epochs: 3 # passes over the training set
      batch_size: 16 # articles in a step
      learning_rate: 3.0e-5 # the peak rate
      warmup: 0.0 # share of the steps in which the rate rises; it then falls linearly to zero
      weight_decay: 0.01 # AdamW's, applied to weight matrices only
      max_length: 512 # tokens read of a text, or the model's own limit if that is lower
      check_steps: null # steps between scores on the dev set; null is once an epoch
    topics: # topic classification, the same for every model
      epochs: 3 # passes over the training set
      batch_size: 10 # articles in a step
      learning_rate: 3.0e-5 # the peak rate
      warmup: 0.0 # share of the steps in which the rate rises; it then falls linearly to zero
      weight_decay: 0.01 # AdamW's, applied to weight matrices only
      max_length: 512 # tokens read of a text, or the model's own limit if that is lower
      check_steps: null # steps between scores on the dev set; null is once an epoch
  map: # a UMAP of Journal Finder's article vectors
    dimensions: 32 # distances are measured in a UMAP with this many dimensions
    articles: 500 # take at most this many of each journal's dev and test articles
  categories: # sort the corpus into categories with the topic classifier
    file: null # a CSV with the columns `topic` and `category`; null keeps each topic apart
    margin: 0.5 # an article whose best two logits differ by less is UNCERTAIN
    articles: 200000 # sort a sample of this many articles; null sorts them all

runtime: # how jobs run; changing these retrains nothing
  micro_batch: 32 # the most blocks in one pass on one device; fewer if they do not fit
  compile: null # torch.compile; null uses it on a GPU, for a job long enough to gain
  checkpoint_minutes: 15 # at most this much training is lost when a job is killed
  log_seconds: 30 # seconds between progress lines in the log
  save_margin_seconds: 180 # on Slurm, save and requeue this long before the wall limit
  placeholder_gpus: false # on a test cluster: train on the CPU when the GPUs given are not real
  job_minutes: 60 # evaluation and mining are spread over jobs of about this length

rerun:
  max_gpu_hours: 8 # stop and ask before redoing or unpublishing work that costs more than this

approve: null # when a run stops to ask, it prints a code; give it here to approve that one change
frozen_through: null # keep the corpus of this and earlier years as it is, even if the inputs change
store: store # the folder for models, checkpoints and extracted text; it may be on another disk
seed: 0 # the random seed for initial weights, data order, masks and dropout
replicates: 1 # copies of the series, each with its own seed; intervals need 2, and 3 are better
