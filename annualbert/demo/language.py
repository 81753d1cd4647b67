"""The miniature's fields and their sentences, simple enough for a tiny model to learn."""

import re
from random import Random
from typing import NamedTuple

from annualbert.corpus.markers import CITE, EQU, FIG


class Field(NamedTuple):
    """Each string is a list of words."""

    weight: int  # its share of the papers
    topics: dict[str, str]  # for each category, the nouns that only it uses
    nouns: str
    adjectives: str
    verbs: str
    methods: str


FIELDS = {
    "physics": Field(
        8,
        {
            "hep-th": "string brane duality gauge soliton",
            "gr-qc": "horizon spacetime curvature wormhole graviton",
            "quant-ph": "qubit photon entanglement cavity decoherence",
        },
        "energy particle spin momentum wave field mass charge spectrum vacuum",
        "quantum thermal relativistic magnetic massive coherent charged Schrödinger",
        "excites scatters absorbs emits couples polarizes",
        "spectroscopy renormalization interferometry perturbation",
    ),
    "cs": Field(
        6,
        {
            "cs.LG": "classifier gradient reward embedding layer",
            "cs.CL": "parser corpus grammar translation lexicon",
            "cs.CV": "pixel image camera video texture",
        },
        "network algorithm memory program query server protocol dataset agent cache",
        "neural parallel scalable distributed recurrent efficient online naïve",
        "encodes computes trains predicts compresses retrieves",
        "backpropagation hashing pruning benchmarking",
    ),
    "math": Field(
        5,
        {
            "math.AG": "sheaf variety scheme divisor curve",
            "math.CO": "graph tree matroid partition permutation",
            "math.NT": "prime integer congruence zeta sieve",
        },
        "group ring manifold operator ideal module functor polynomial algebra invariant",
        "finite compact abelian smooth convex projective symmetric Poincaré",
        "generates embeds bounds preserves determines factors",
        "induction cohomology localization contradiction",
    ),
    "q-bio": Field(
        3,
        {
            "q-bio.GN": "genome chromosome allele exon promoter",
            "q-bio.NC": "neuron synapse cortex axon dendrite",
            "q-bio.PE": "species predator epidemic habitat parasite",
        },
        "cell protein gene tissue enzyme membrane organism receptor mutation pathway",
        "cellular genetic metabolic living immune molecular bacterial mutant",
        "regulates activates inhibits binds expresses infects",
        "sequencing microscopy staining cloning",
    ),
    "stat": Field(
        3,
        {
            "stat.ME": "likelihood posterior quantile covariate copula",
            "stat.AP": "survey cohort census trial forecast",
        },
        "estimator sample variance distribution interval residual mean outlier bias median",
        "bayesian robust unbiased marginal empirical asymptotic censored sparse",
        "estimates approximates shrinks weights fits smooths",
        "regression bootstrapping resampling imputation",
    ),
}

TITLES = (
    "On the {adjective} {topic} and its {noun}",
    "The {topic} of the {adjective} {noun}",
    "Understanding the {adjective} {topic} through {method}",
)
OPENINGS = (
    "We study the {adjective} {topic} using {method}.",
    "This paper describes the {topic} of the {adjective} {noun}.",
)
STATEMENTS = (
    "We show that the {topic} {verb} the {adjective} {noun}.",
    "Every {adjective} {noun} {verb} another {topic}.",
    "The {adjective} {noun} depends strongly on the {topic}.",
    "Careful {method} reveals that each {topic} {verb} one {noun}.",
    "These results explain why the {noun} {verb} the {topic}.",
    "We compare the {adjective} {topic} with the {adjective} {noun}.",
    "Without {method}, the {adjective} {topic} remains poorly understood.",
    "Future work should apply {method} to the {adjective} {noun}.",
)
WITH_MATH = (f"Let {EQU} denote the {{adjective}} {{noun}} of the {{topic}}.",)
WITH_CITATION = (f"Earlier studies {CITE} found that the {{topic}} {{verb}} the {{noun}}.",)
WITH_FIGURE = (f"The {{adjective}} {{topic}} is plotted in Fig. {FIG}.",)
AROUND_A_WORD = (
    "The {adjective} {word} {verb} the {noun}.",
    "Each {adjective} {word} {verb} one {topic}.",
)


def sentence(
    random: Random, templates: tuple[str, ...], field: str, category: str, word: str = ""
) -> str:
    own = FIELDS[field]
    slots = {
        "topic": own.topics[category],
        "noun": own.nouns,
        "adjective": own.adjectives,
        "verb": own.verbs,
        "method": own.methods,
        "word": word,
    }
    template = random.choice(templates)
    return re.sub(r"\{(\w+)\}", lambda slot: random.choice(slots[slot[1]].split()), template)
