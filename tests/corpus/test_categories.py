import pytest

from annualbert.corpus.categories import canonical, is_cross_field, major


@pytest.mark.parametrize(
    "pair",
    [
        *("cs.IT math.IT", "math-ph math.MP", "math.ST stat.TH"),
        *("econ.GN q-fin.EC", "eess.SY cs.SY", "math.NA cs.NA"),
    ],
)
def test_an_alias_does_not_make_a_paper_cross_field(pair):
    assert canonical(pair) == (pair.split()[0],)
    assert not is_cross_field(pair.split())


def test_retired_archives_get_todays_names_in_order():
    assert canonical(["cmp-lg", "alg-geom", "cs.CL"]) == ("cs.CL", "math.AG")
    assert is_cross_field(["cmp-lg", "alg-geom"])


def test_a_category_has_one_of_eight_fields_and_any_other_label_is_its_own():
    labels = ["math-ph", "cond-mat.str-el", "q-alg", "cs.SY", "q-bio.NC", "Ecology", "math.2 b"]
    expected = ["physics", "physics", "math", "eess", "q-bio", "Ecology", "math.2 b"]
    assert [major(label) for label in labels] == expected
