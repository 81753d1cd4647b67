import pytest

from annualbert.analyses.mining.words.usage import Usage
from annualbert.corpus.cleaning import Paper
from annualbert.corpus.shards import Outcome, YearWriter
from annualbert.storage.store import SHARDS

TEXT = "ResNet-50 is a ResNet. See resnet.org (a resnet-like net) in C++ [EQU]. Café, cafés."


@pytest.mark.parametrize(
    ("phrase", "count"),
    [("resnet", 2), ("resnet-50", 1), ("A  resnet", 2), ("c++", 1), ("equ", 0), ("CAFÉ", 1)],
)
def test_a_use_is_a_whole_word_of_the_tokenizer(tmp_path, phrase, count):
    writer = YearWriter(tmp_path)
    paper = Paper("a", 2010, "", TEXT, [], [TEXT], "abstract", False, None)
    writer.add(Outcome(paper.id, None, [paper], None))
    writer.close()
    usage = Usage({2010: tmp_path / SHARDS}, phrase)
    assert usage.count([2009, 2010]) == count
    found = [text[start:end].lower() for _, (text, start, end) in usage.sample([2010], 5)]
    assert found == [" ".join(phrase.lower().split())] * bool(count)
