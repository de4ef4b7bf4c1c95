defaults: [dt, knn, svm, lr, lda, mlp, gp, nb]
