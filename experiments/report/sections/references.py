"""The works that the account of the methods may cite."""

REFERENCES = {
    "Akiba et al. 2019": "Optuna: a next-generation hyperparameter optimization framework. "
    "Proceedings of KDD, 2623-2631.",
    "Breiman 2001": "Random forests. Machine Learning 45, 5-32.",
    "Chen and Guestrin 2016": "XGBoost: a scalable tree boosting system. "
    "Proceedings of KDD, 785-794.",
    "Cohen 1968": "Weighted kappa: nominal scale agreement with provision for scaled disagreement "
    "or partial credit. Psychological Bulletin 70, 213-220.",
    "Dong et al. 2013": "Prediction of rockburst classification using Random Forest. "
    "Transactions of Nonferrous Metals Society of China 23, 472-477.",
    "Epstein 1969": "A scoring system for probability forecasts of ranked categories. "
    "Journal of Applied Meteorology 8, 985-987.",
    "Field and Welsh 2007": "Bootstrapping clustered data. "
    "Journal of the Royal Statistical Society B 69, 369-390.",
    "Friedman 2001": "Greedy function approximation: a gradient boosting machine. "
    "Annals of Statistics 29, 1189-1232.",
    "Ke et al. 2017": "LightGBM: a highly efficient gradient boosting decision tree. "
    "Advances in Neural Information Processing Systems 30.",
    "Lemaitre et al. 2017": "Imbalanced-learn: a Python toolbox to tackle the curse of imbalanced "
    "datasets in machine learning. Journal of Machine Learning Research 18(17), 1-5.",
    "Lundberg and Lee 2017": "A unified approach to interpreting model predictions. "
    "Advances in Neural Information Processing Systems 30.",
    "Pedregosa et al. 2011": "Scikit-learn: machine learning in Python. "
    "Journal of Machine Learning Research 12, 2825-2830.",
    "Prokhorenkova et al. 2018": "CatBoost: unbiased boosting with categorical features. "
    "Advances in Neural Information Processing Systems 31.",
    "Roberts et al. 2017": "Cross-validation strategies for data with temporal, spatial, "
    "hierarchical, or phylogenetic structure. Ecography 40, 913-929.",
    "Tsamardinos et al. 2018": "Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107, 1895-1922.",
    "Wolpert 1992": "Stacked generalization. Neural Networks 5, 241-259.",
    "Zhou et al. 2016": "Classification of rockburst in underground projects: comparison of ten "
    "supervised learning methods. Journal of Computing in Civil Engineering 30(5), 04016003.",
}


def cited_in(paragraphs: list[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [f"{cited}. {title}" for cited, title in REFERENCES.items() if cited in text]
