"""The names that code, config, MLflow and files share."""

GRADES = ("none", "light", "moderate", "strong")
STRONG = GRADES.index("strong")
INPUTS = ("sigma_theta", "sigma_c", "sigma_t", "wet")
FEATURES = (*INPUTS, "stress_ratio", "brittleness")
PROBABILITIES = tuple(f"p_{grade}" for grade in GRADES)
