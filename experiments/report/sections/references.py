"""The works that the account of the methods may cite."""

REFERENCES = {
    "Akiba et al. 2019": "Optuna: a next-generation hyperparameter optimization framework. "
    "Proceedings of KDD, 2623-2631.",
    "Breiman 2001": "Random forests. Machine Learning 45, 5-32.",
    "Breunig et al. 2000": "LOF: identifying density-based local outliers. "
    "Proceedings of SIGMOD, 93-104.",
    "Chawla et al. 2002": "SMOTE: synthetic minority over-sampling technique. "
    "Journal of Artificial Intelligence Research 16, 321-357.",
    "Chen and Guestrin 2016": "XGBoost: a scalable tree boosting system. "
    "Proceedings of KDD, 785-794.",
    "Cohen 1968": "Weighted kappa: nominal scale agreement with provision for scaled disagreement "
    "or partial credit. Psychological Bulletin 70, 213-220.",
    "Cortes and Vapnik 1995": "Support-vector networks. Machine Learning 20, 273-297.",
    "Demšar 2006": "Statistical comparisons of classifiers over multiple data sets. "
    "Journal of Machine Learning Research 7, 1-30.",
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
    "Kish 1965": "Survey Sampling. Wiley, New York.",
    "Lemaitre et al. 2017": "Imbalanced-learn: a Python toolbox to tackle the curse of imbalanced "
    "datasets in machine learning. Journal of Machine Learning Research 18(17), 1-5.",
    "Liang et al. 2020": "Natural Hazards, doi:10.1007/s11069-020-04255-7.",
    "Lundberg and Lee 2017": "A unified approach to interpreting model predictions. "
    "Advances in Neural Information Processing Systems 30.",
    "McCullagh 1980": "Regression models for ordinal data. "
    "Journal of the Royal Statistical Society B 42, 109-142.",
    "Pedregosa et al. 2011": "Scikit-learn: machine learning in Python. "
    "Journal of Machine Learning Research 12, 2825-2830.",
    "Prokhorenkova et al. 2018": "CatBoost: unbiased boosting with categorical features. "
    "Advances in Neural Information Processing Systems 31.",
    "Roberts et al. 2017": "Cross-validation strategies for data with temporal, spatial, "
    "hierarchical, or phylogenetic structure. Ecography 40, 913-929.",
    "Tsamardinos et al. 2018": "Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107, 1895-1922.",
    "the shallow-rockburst paper": "Long-term prediction modeling of shallow rockburst with small "
    "dataset based on machine learning.",
    "Wang et al. 2013": "工程岩爆灾害判别的RBF-AR耦合模型 (an RBF-AR coupled model for judging "
    "rockburst hazard). Journal of Jilin University (Earth Science Edition) 43(6).",
    "Wolpert 1992": "Stacked generalization. Neural Networks 5, 241-259.",
    "Zhou et al. 2016": "Classification of rockburst in underground projects: comparison of ten "
    "supervised learning methods. Journal of Computing in Civil Engineering 30(5), 04016003.",
}


def cited_in(paragraphs: list[str]) -> list[str]:
    """List the reference of each work that these paragraphs cite."""
    text = " ".join(paragraphs)
    cited = [f"{work}. {reference}" for work, reference in REFERENCES.items() if work in text]
    return [each[0].upper() + each[1:] for each in cited]
