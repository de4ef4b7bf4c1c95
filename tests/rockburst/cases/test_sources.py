import pandas as pd

from rockburst.cases.sources import authors, is_own


def test_every_published_case_is_credited_in_words(published):
    credits = published.rows["source"].map(authors)
    assert credits.str.contains("et al.|and ").all()
    assert not credits.str.contains(r"\w-\d|: ").any()
    assert credits[0] == "Wang et al. 1998, in Zhou et al. 2016"
    assert credits[245] == "Guo et al. 2011, in Zhou et al. 2016"


def test_the_sources_in_a_format_1_model_are_understood():
    sources = pd.Series(["dong2013", "rbf_ar: zhou-01", "simulated", "dong2013.csv"])
    assert is_own(sources).tolist() == [False, False, False, True]
    assert sources.map(authors).tolist()[:2] == ["Dong et al. 2013", "Wang et al. 2013"]
