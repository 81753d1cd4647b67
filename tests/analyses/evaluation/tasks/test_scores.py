import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics import f1_score as seqeval_f1
from sklearn.metrics import f1_score

from annualbert.analyses.evaluation.tasks.examples import Example
from annualbert.analyses.evaluation.tasks.scores import label_scores, span_counts
from annualbert.analyses.evaluation.tasks.spans import spans_of, tags_of

AVERAGES = ("micro", "macro", "weighted")
TAGS = st.sampled_from(
    ["O", "O", *(f"{p}-{kind}" for p in "BIIES" for kind in ("Task", "Multi-word"))]
)


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=12), min_size=1, max_size=6))
def test_span_f1_is_seqevals(sentences):
    true, predicted = ([[pair[side] for pair in each] for each in sentences] for side in (0, 1))
    true[0][0] = "B-Task"
    ours = span_counts([Example(tags, spans=spans_of(tags)) for tags in true], predicted).scores()
    for average in AVERAGES:
        assert ours[f"{average}_f1"] == pytest.approx(seqeval_f1(true, predicted, average=average))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("bcde")), min_size=1))
def test_label_f1_is_scikit_learns(pairs):
    true, predicted = zip(*pairs, strict=True)
    for average in AVERAGES:
        theirs = f1_score(true, predicted, average=average, zero_division=0)
        assert label_scores(true, predicted)[f"{average}_f1"] == pytest.approx(theirs)


@given(st.lists(TAGS))
def test_spans_survive_being_written_as_tags(tags):
    assert spans_of(tags_of(spans_of(tags), len(tags))) == spans_of(tags)


def test_an_entity_inside_another_cannot_be_tagged_and_counts_as_missed():
    example = Example(["deep", "graph", "model"], spans=[(1, 2, "Material"), (0, 3, "Process")])
    tags = tags_of(example.spans, 3)
    assert tags == ["B-Process", "I-Process", "I-Process"]
    assert span_counts([example], [tags]).scores()["micro_f1"] == pytest.approx(2 / 3)
