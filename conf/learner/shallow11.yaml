defaults: [dt, svm, knn, gp, nb, qda, gb, xgboost, rf, et, lightgbm]
