# The paper's sizes. Edit this file, or overlay any part of it with `--configfile FILE`;
# workflow/presets/ has overlays for a laptop and for the paper's exact method.

years:
  base: 2008 # the first model, trained on this and every earlier year
  last: 2020 # the last model; later papers are left out
  step: 1 # years from one model to the next; 10 gives a model a decade, named by its last year
  fold: [] # years too small for a model of their own: each joins the next year
  allow_partial_last: false # train the last year even if the dump lacks its final months

inputs: # each a path, a glob, a list or null; a yearly series needs only `metadata`
  metadata: data/arxiv-metadata-oai-snapshot.json # alone, it trains on titles and abstracts
  sources: null # for full text: arXiv's bulk tars or folders of papers, such as data/sources
  citations: null # for link prediction: MAG's files, OpenAlex's works or an edge list
  scilit: null # for ScilitBERT: journal abstracts as tables, Crossref, OpenAlex or Web of Science
  benchmarks: null # a folder of labelled data sets: see docs/evaluation.md

corpus:
  name: arxiv # the folder under results/corpus/
  noun: null # what reports call a document: speech, or [index, indices]; null is paper or document
  generated: false # label the report and the model cards as made from generated text
  passage_words: 100 # a text of over 600 words is cut into passages of up to this many; null cuts none
  heldout: 0.01 # share of each year's papers or passages kept out of training
  exclude_revised: true # train on a revised paper in the year of its latest version, not its first
  max_unreadable: 0.01 # stop if a larger share of the records cannot be read
  table: # only for a corpus of your own as CSV, xlsx, JSON or parquet: see docs/metadata.md
    columns: # null looks for the usual names; dots name a nested field, as in meta.timestamp
      id: null # a stable identifier
      date: null # a date or a year
      title: null # optional
      abstract: null # the text
      categories: null # labels
    date_format: null # such as "%d/%m/%Y"
    label_separator: null # between several labels in one cell
    tex: null # whether the text holds TeX; null means only for arXiv ids

fulltext: # only with `inputs.sources`: see docs/full-text.md
  route: fast # or latexml, the paper's
  seconds_per_paper: 300 # a paper that takes longer falls back to its next route
  batch_gb: 20 # of tars in one extraction job
  min_share: 0.9 # refuse a year in which a smaller share of the papers has full text
  allow_missing_tars: false # train a year although arXiv's manifest lists tars that it lacks

vocab:
  min_count: null # the running count at which a word enters; null is 50, or 5 with `training.start`
  through: null # words counted up to this year are there from the start; null is the base year
  max_words: null # a cap on the whole vocabulary; the most frequent words enter first
  max_new_words: null # a cap on the words that enter in each year after the base year

model:
  layers: 12 # transformer layers
  heads: 12 # attention heads
  hidden: 768 # width; the feed-forward layers are four times as wide
  max_length: 512 # tokens in a packed block, and the longest input
  dropout: 0.1 # on hidden states and attention

training: # a null follows from the model's size and its tokens: see docs/method.md
  start: null # a pretrained model to continue, as {model: NAME, cutoff: 2018}: see docs/pretrained.md
  recipe: paper # or fast: see docs/speed.md
  base: # the first model
    epochs: null # passes over its tokens; 2 on the paper's full text
    learning_rate: null # the peak; 2.0e-4 at the paper's size
  later: # each later year, continued from the year before
    epochs: null # passes over its tokens; 1 on the paper's full text
    learning_rate: null # the peak; 1.0e-4 at the paper's size
  one_time: # M_all, from scratch on all years shuffled
    epochs: null # passes over its tokens; 1 on the paper's full text
    learning_rate: null # the peak; 2.0e-4 at the paper's size
    through: last # follows `years.last`; a year keeps it when you add later ones; null for no M_all
  batch_size: null # blocks in a step, over all GPUs together
  warmup: 0.06 # share of each model's steps in which the rate rises to its peak
  weight_decay: 0.01 # on matrices only
  mask_rate: null # share of the words to predict; null is the recipe's, 0.15 or for fast 0.3
  frequency_bias: true # start the output bias at the words' log frequencies
  init: null # roberta, or local: start attention on neighbouring words, for short runs
  replay: 0.0 # add this many blocks of earlier years for each of a later year's own
  min_tokens: null # refuse a year with fewer; null is 100,000, or 10,000 with `start`
  tokens_per_year: null # give every year this many tokens, from a random sample of its papers

evaluation: # `snakemake evaluate`: see docs/evaluation.md
  models: [M_t, M_all] # of the series; M_t is chosen by each task's year or dates, and M_2012 would be 2012
  baselines: # each a Hugging Face name or a folder, with an optional `subfolder` and `revision`
    - {name: BERT, model: google-bert/bert-base-cased} # cased, by the paper's Table 1
    - {name: BioBERT, model: dmis-lab/biobert-v1.1} # BERT, continued on PubMed
    - {name: SciBERT, model: allenai/scibert_scivocab_uncased} # on Semantic Scholar
    - {name: BiomedBERT, model: microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract} # on PubMed
  vocabularies: # more models of which only the vocabulary is compared
    - {name: ScholarBERT, model: globuslabs/ScholarBERT} # on Public Resource's articles
  tasks: null # a list of the paper's tasks; null is all that the inputs allow
  own_tasks: [] # data sets of your own
  walk_forward: [] # labelled, dated tables to predict year by year: see docs/walk-forward.md
  seeds: 3 # fine-tuning runs of each model on each task
  classification: # fine-tuning for labels of texts and of pairs
    epochs: 4 # passes over the training set
    batch_size: 16 # examples in a step
    learning_rate: 2.0e-5 # the peak
    warmup: 0.0 # share of the steps before the rate decays linearly to zero
    weight_decay: 0.01 # of AdamW, on matrices only
    max_length: 512 # tokens, or the model's own limit
    check_steps: 100 # between scores on dev; null is once an epoch
  ner: # fine-tuning for named entities
    epochs: 10 # passes over the training set
    batch_size: 32 # sentences in a step
    learning_rate: 2.0e-5 # the peak
    warmup: 0.06 # share of the steps before the rate decays linearly to zero
    weight_decay: 0.0 # of AdamW, on matrices only
    max_length: 512 # tokens; a longer sentence is tagged in parts
    check_steps: null # between scores on dev; null is once an epoch
  arxiv: # the tasks drawn from the corpus; a smaller corpus gives what it has
    train: 20000 # papers
    dev: 2000 # papers
    test: 4000 # papers
    heldout_test: true # test on papers that the series has not read; false is the paper's
  links: # citation link prediction, with `inputs.citations`: see docs/links.md
    folds: 5 # of the links
    test_links: null # score a sample of this many links a fold or year; null scores them all
    pagerank: # personalized PageRank
      restart: 0.15 # the chance of returning to the start
      tolerance: 1.0e-5 # of its approximation; lower is closer and slower
      links: 20000 # it is slow, so it is scored on a sample of this size
    graphsage: # two layers
      width: 256 # of each layer
      fan_out: 10 # neighbours sampled in each layer
      train_links: 2000000 # links sampled for training, each with one non-link
      batch_size: 1024 # links in a step
      learning_rate: 1.0e-3 # of Adam
      pooling: mean # a paper's vector: of all its tokens, or cls as in the paper
      similarity: true # the MLP also gets how alike two papers are; false is the paper's
    temporal: # train on the graph of one year, and predict the links of later years
      t0: 2014 # null leaves it out
      horizon: 6 # years after t0

mining: # `snakemake mine`: see docs/mining.md
  sentences: null # each with one [MASK]: see docs/words.md; null asks arXiv the paper's Fig. 5
  top_words: 5 # the likeliest words of each model at a [MASK]
  probes: # random forests on each model's vectors of each year's abstracts
    train: 1600 # abstracts; a smaller year is split in the same proportion
    test: 200 # abstracts
    heldout_test: true # test on papers that no model has read; false is the paper's
    runs: 50 # samples, each with its own seed
    trees: 100 # in a forest
    pool: 20000 # abstracts a year that are embedded and sampled from; null is the whole year
    largest_subcategories: 10 # for the check on these alone
    pooling: mean # an abstract's vector: of all its tokens, or cls as in the paper
  interpolation_year: 2014 # compare this year's model with averages of years around it, or null
  heldout_papers: 1000 # a year, for the loss matrix and the error of dating
  shuffled_control: false # train the later years again on papers with shuffled years
  shifts: # words whose meaning moved
    words: 30 # how many to list
    min_count: 50 # abstracts that must have a word, both early and late
    contexts: 500 # uses of a word that are read in each period
    papers: 50000 # abstracts that are read in each period
    early: null # the first period, such as [2009, 2012]; null takes it from the series
    late: null # the second period; give both or neither
  words: [] # words or phrases whose change of meaning is followed; empty takes the clearest shifts
  prescience: # how much less a text surprises a later model
    horizon: 5 # years from the text to that model
    papers: 2000 # abstracts or passages a year; null scores them all

scilit: # `snakemake scilit`, with `inputs.scilit`: see docs/scilit.md
  window: # of publication, each a year, a month or null
    first: 2017-01 # included
    last: 2021-03 # included
  table: # for CSV, JSON or parquet; Crossref, OpenAlex and Web of Science need nothing
    columns: # null looks for the usual names
      id: null # only read where it is a DOI
      date: null # a date or a year
      title: null # optional
      abstract: null # the text
      categories: null # topics; the first is the article's label
      journal: null # its name
    date_format: null # such as "%d/%m/%Y"
    label_separator: null # between several topics in one cell
    tex: null # whether the text holds TeX; null means only for arXiv ids
  min_sentences: 4 # shorter abstracts are dropped
  heldout: 0.01 # share kept out of pretraining, beside the tasks' test articles
  tokenizers: # both cased
    bpe: 52000 # tokens of the model's vocabulary
    wordpiece: 32000 # tokens of the one that is only compared
    articles: 1000000 # the sample that they are learned from
  model: # RoBERTa at half its depth
    layers: 6 # transformer layers
    heads: 12 # attention heads
    hidden: 768 # width
    max_length: 512 # tokens in a row
    dropout: 0.1 # on hidden states and attention
  training: # the paper's Table I, on one GPU
    epochs: 2 # passes over the abstracts
    learning_rate: 5.0e-5 # the peak
    batch_size: 20 # abstracts in a step
    packed: true # as full blocks with as many tokens; false pads one abstract a row
    warmup: 0.048 # share of the steps, as RoBERTa's 24,000 of 500,000
    weight_decay: 0.01 # of AdamW, on matrices only
    beta2: 0.999 # of AdamW
    epsilon: 1.0e-8 # of AdamW
    mask_rate: 0.15 # share of the tokens to predict
    frequency_bias: true # start the output bias at the tokens' log frequencies
    init: roberta # or local, for small models
  baselines: # as `evaluation.baselines`
    - {name: RoBERTa, model: FacebookAI/roberta-base} # general English
    - {name: SciBERT, model: allenai/scibert_scivocab_cased} # cased, as in the paper
  seeds: 1 # fine-tuning runs of each model on each task
  journals: # Journal Finder; its test articles stay out of pretraining, so a change retrains
    min_articles: 200 # that a journal needs
    max_articles: null # take at most this many of a journal
    only: [] # journals to choose from; empty is all
    dev: 0.083 # share of each journal
    test: 0.09 # share of each journal
  topics: # topic classification, likewise
    min_articles: 200 # that a topic needs
    max_articles: 2000 # take at most this many of a topic
    only: [] # topics to choose from; empty is all
    dev: 0.024 # share of each topic
    test: 0.024 # share of each topic
  max_task_articles: 1000000 # refuse a larger task; the paper's have under 500,000
  fine_tuning: # the paper's Table III
    journals: # for every model
      epochs: 3 # passes over the training set
      batch_size: 16 # articles in a step
      learning_rate: 3.0e-5 # the peak
      warmup: 0.0 # share of the steps before the rate decays linearly to zero
      weight_decay: 0.01 # of AdamW, on matrices only
      max_length: 512 # tokens, or the model's own limit
      check_steps: null # between scores on dev; null is once an epoch
    topics: # for every model
      epochs: 3 # passes over the training set
      batch_size: 10 # articles in a step
      learning_rate: 3.0e-5 # the peak
      warmup: 0.0 # share of the steps before the rate decays linearly to zero
      weight_decay: 0.01 # of AdamW, on matrices only
      max_length: 512 # tokens, or the model's own limit
      check_steps: null # between scores on dev; null is once an epoch
  map: # UMAP of the finder's vectors
    dimensions: 32 # in which distances are measured
    articles: 500 # at most, of each journal's dev and test
  categories: # the corpus sorted by the topic classifier
    file: null # a CSV with the columns `topic` and `category`; null keeps each topic apart
    margin: 0.5 # an article whose best two logits differ by less is UNCERTAIN
    articles: 200000 # a sample of this size; null sorts them all

runtime: # how jobs run; changing these retrains nothing
  micro_batch: 32 # the most blocks in one pass on one device; fewer if they do not fit
  compile: null # torch.compile; null uses it on a GPU, for a job long enough to gain
  checkpoint_minutes: 15 # at most this much training is lost when a job is killed
  log_seconds: 30 # between progress lines in the log
  save_margin_seconds: 180 # on Slurm, save and requeue this long before the wall limit
  placeholder_gpus: false # on a test cluster: train on the CPU when the GPUs given are not real
  job_minutes: 60 # evaluation and mining are spread over jobs of about this length

rerun:
  max_gpu_hours: 8 # ask before replacing or displacing work that costs more

approve: null # the code that a stop prints; it approves that one change
frozen_through: null # keep the corpus of the years up to this one as it was built
store: store # every model, checkpoint and extracted text; it may be on another file system
seed: 0 # of initial weights, order, masks and dropout
replicates: 1 # chains that differ by seed alone; it takes 2 to call a change real, and 3 are better
