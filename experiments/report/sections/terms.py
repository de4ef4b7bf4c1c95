"""The report's terms, for a reader who has not met them."""

TERMS = {
    "Run": "One model, tested on held-out folds. A sweep is one command that makes many runs.",
    "Learner, pool, fusion": "A learner is one kind of model. A pool is several, and a fusion "
    "joins their probabilities: by a vote, or by a further model (a stack).",
    "Sampler": "A way to even out the grades among the training rows, such as SMOTE.",
    "Site": "One project or source. Its cases are alike, so an honest test keeps them together.",
    "Fold, held out": "The sites are split into folds. Each fold is predicted by a model that was "
    "fitted without it. The test is repeated with several such splits. Inner folds "
    "divide the training rows in the same way, for choices that must not see the test.",
    "Forward test": "For cases in order of time or chainage: each fold is forecast by a model that "
    "knows only earlier cases. Its intervals draw blocks of neighbouring cases in place of sites.",
    "Leaky": "Tested on rows that have relatives among the training rows, which inflates scores.",
    "RPS": "The ranked probability score: the mean squared error of the chances of being at most "
    "each grade. 0 is perfect, and a miss by two grades costs more than a miss by one.",
    "Accuracy": "The share of cases whose most likely grade is the true one.",
    "Kappa, QWK": "Agreement beyond chance, where 0 is chance and 1 is perfect. Quadratic weighted "
    "kappa (QWK) counts a miss by the square of its size.",
    "Precision, recall, F1": "Of the cases given a grade, the share that have it; of those that "
    "have it, the share given it; and the harmonic mean of the two.",
    "Macro, weighted": "A mean over the grades in which each counts equally, or by its cases.",
    "ROC, AUC": "The ROC curve sets the cases of a grade that are caught against the false alarms. "
    "The area under it (AUC) is 0.5 for guessing and 1 for a perfect order.",
    "Log loss": "The mean of minus the logarithm of the true grade's probability. Lower is better.",
    "Plan": "plan_for, the lowest grade whose chance of being exceeded is at most the chosen risk. "
    "It covers the truth if it is at least the true grade.",
    "Range": "From grade_low to grade_high. It should hold the truth at a stated rate.",
    "Expected grade": "The mean of the grades, numbered from 0, weighted by their probabilities.",
    "SHAP value": "An input's fair share of the gap between one answer and the mean answer.",
    "95% percentile interval": "How far a score could move on other sites like these. Whole sites "
    "are drawn with replacement many times (a bootstrap), and it holds 95% of the scores.",
    "95% t interval": "The interval of an effect. It uses the same draws, and is widened for the "
    "few large sites that hold most cases. A difference whose interval holds 0 may be noise.",
    "Reversal": "A fall in the model's answer when the load rises or the rock gets weaker. It "
    "makes no physical sense, so promotion sets a limit on it.",
    "Promotion": "The choice, after a sweep, of the model that engineers get.",
    "Leader, winner, champion": "The leader has the lowest RPS. The winner, or challenger, is the "
    "best run that meets promotion's conditions. The champion is the model in use, which a "
    "challenger must clearly beat.",
}
