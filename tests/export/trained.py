"""A project that is really built and trained, by the stages themselves and in this process."""

import json
from pathlib import Path

from annualbert import layout
from annualbert.chain.publishing import publish
from annualbert.chain.stage import mark_changed_papers, settle
from annualbert.config.loading import parse_config
from annualbert.controller import Controller
from annualbert.corpus.stage import build_corpus
from annualbert.files import remove
from annualbert.run import read_manifest
from annualbert.training.job import Job
from annualbert.training.order import Order
from annualbert.training.provenance import read_provenance
from annualbert.training.worker import work
from annualbert.vocabulary.packing import build_tokens
from annualbert.vocabulary.stage import build_vocabulary


def write_dump(papers, file="dump.json"):
    Path(file).write_text("".join(json.dumps(paper) + "\n" for paper in papers))


def prepare(settings):
    """In the working directory. Returns the run, once its CPU stages are done."""
    run = Controller(parse_config(settings), dry_run=False).run
    run.store.create()
    run.save()
    remove(layout.SCRATCH)
    layout.SCRATCH.mkdir()
    for stage in (build_corpus, build_vocabulary, build_tokens):
        stage(run, 1)
    mark_changed_papers(run)
    return run


def train(settings):
    run = prepare(settings)
    settle(run)
    for name, planned in read_manifest("plan")["models"].items():
        job = Job.load(run.store.job(name, planned["fingerprint"]))
        order = Order(store=run.store, job=job)
        if job.parent:
            parent = read_provenance(layout.model(job.parent_name))
            start = parent["parent_weights_sha256"]
            order.parent = run.store.training(job.parent_name, job.parent, start)
            order.parent_weights = parent["weights_sha256"]
        work(order, lambda: False)
        publish(job, run.store)
