defaults: [rf, lightgbm, xgboost, catboost]
