"""What the rules of the corpus ask for."""

EXTRACTED = "work/extracted/{batch}"
CORPUS = stage_request(RUN, "corpus")


def tars_not_yet_kept(wildcards):
    force(EXTRACTED.format(batch=wildcards.batch))
    return []  # not the tars themselves, which may be deleted once their text is in the store
