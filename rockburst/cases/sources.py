"""Where a case comes from: what its `source` means, and whom to credit.

A published case has a source such as `zhou2016: zhou-16`: the table that it was read from, and
the paper that this table cites for it. A user's own case has the name of its file.
"""

import numpy as np
import pandas as pd

SIMULATED = "simulated"
TABLES = {
    "zhou2016": "Zhou et al. 2016",
    "dong2013": "Dong et al. 2013",
    "rbf_ar": "Wang et al. 2013",
    "shallow69": "the shallow-rockburst paper",
    "microseismic91": "Jinping II, as in Liang et al. 2020",
}
# The 40 papers that Zhou et al. cite, in their order. Their entry for the 39th is unclear.
ZHOU_CITES = (
    *("Wang et al. 1998", "Su et al. 2010", "Bai et al. 2002", "Zhang et al. 2010"),
    *("Zhang et al. 2012", "Zhang et al. 2011", "Jia and Fan 1991", "Tang et al. 2003"),
    *("Yi et al. 2010", "Yang et al. 2010", "Zhang and Li 2009", "Feng et al. 1994"),
    *("Liang 2004", "Wang et al. 2009", "Qin et al. 2009", "Xu et al. 2008"),
    *("Li 2001; Li and Xie 2005", "Wang et al. 2009", "Zhang et al. 2002", "Liu 2011"),
    *("Li and Wang 2009", "Wang et al. 2004", "Kang 2006", "Xia 2006"),
    *("Zhang 2010", "Ni 2011", "Zhang 2007", "Zhao 2007"),
    *("Peng et al. 2010", "Sun et al. 2009", "Yu 2009", "Li 2009"),
    *("Xiao 2005", "Jia et al. 2013", "Wang et al. 2010", "Zhang et al. 2007"),
    *("Ding et al. 2003", "Jiang 2008", "Wang et al.; Li et al.", "Guo et al. 2011"),
)
# The first authors of references 37 to 50 of the shallow-rockburst paper.
SHALLOW_CITES = (
    *("Wang", "Liu", "Afraei", "Liu", "Wang", "Zhou", "Sun"),
    *("Feng", "Xu", "Xiao", "Jiang", "Zhang", "Yu", "Zhou"),
)
CITED = {
    **{f"zhou2016: zhou-{n:02}": name for n, name in enumerate(ZHOU_CITES, 1)},
    **{f"shallow69: shallow-{n}": f"{name} et al." for n, name in enumerate(SHALLOW_CITES, 37)},
}


def authors(source: str) -> str:
    """Whom to credit for a case with this `source`. Any other source is returned as it is.

    >>> authors("zhou2016: zhou-16")
    'Xu et al. 2008, in Zhou et al. 2016'
    >>> authors("dong2013: dong-14")
    'Dong et al. 2013'
    >>> authors("adit.csv")
    'adit.csv'
    """
    table = TABLES.get(source.partition(": ")[0], source)
    return f"{CITED[source]}, in {table}" if source in CITED else table


def is_published(sources: pd.Series) -> np.ndarray:
    """Mark the sources that are published tables."""
    published = [each for each in sources.unique() if each.partition(": ")[0] in TABLES]
    return sources.isin(published).to_numpy()


def is_own(sources: pd.Series) -> np.ndarray:
    """Mark the sources that are a user's own files."""
    return ~is_published(sources) & (sources != SIMULATED).to_numpy()
