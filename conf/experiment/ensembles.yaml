# The choices made where the paper is unclear are in docs/studies.md.
paper:
  title: Rockburst Intensity Classification Prediction Based on Multi-Model Ensemble Learning Algorithms
  remark: Its 410 cases are not public, so the cases here are a different sample.
  importance:
    sigma_theta: 0.2084
    sigma_c: 0.1251
    sigma_t: 0.1188
    wet: 0.2576
    stress_ratio: 0.1541
    brittleness: 0.1365

repeats: {paper: 10, site: 1, rock: 1}

common:
  sampler: smote
  fusion: none
  features: m1
  protocol: [site, paper]
  tuning: paper_ensembles

# The paper's search, for tuning=random.
searches: {space: ensembles, folds: 5, metric: accuracy}

grids:
  # Table 3
  - {learner: rf, tags: {paper_name: clf1, paper_accuracy: 0.8031}}
  - {learner: lightgbm, tags: {paper_name: clf2, paper_accuracy: 0.8110}}
  - {learner: xgboost, tags: {paper_name: clf3, paper_accuracy: 0.8346}}
  - {learner: catboost, tags: {paper_name: clf4, paper_accuracy: 0.8504}}
  - {learner: dt, tags: {paper_name: clf5, paper_accuracy: 0.7087}}
  - {learner: knn, tags: {paper_name: clf6, paper_accuracy: 0.7717}}
  - {learner: svm, tags: {paper_name: clf7, paper_accuracy: 0.7874}}
  - {learner: lr, tags: {paper_name: clf8, paper_accuracy: 0.5591}}
  - {learner: lda, tags: {paper_name: clf9, paper_accuracy: 0.6063}}
  - {learner: mlp, tags: {paper_name: clf10, paper_accuracy: 0.6535}}
  - {learner: gp, tags: {paper_name: clf11, paper_accuracy: 0.7717}}
  - {learner: nb, tags: {paper_name: clf12, paper_accuracy: 0.5748}}
  # Table 4
  - {learner: ensembles, fusion: stack_rf, tags: {paper_name: Stacking 1, paper_accuracy: 0.7714}}
  - {learner: ensembles, fusion: stack_lightgbm, tags: {paper_name: Stacking 2, paper_accuracy: 0.7953}}
  - {learner: ensembles, fusion: stack_xgboost, tags: {paper_name: Stacking 3, paper_accuracy: 0.8189}}
  - {learner: ensembles, fusion: stack_catboost, tags: {paper_name: Stacking 4, paper_accuracy: 0.8031}}
  - {learner: ensembles, fusion: stack_dt, tags: {paper_name: Stacking 5, paper_accuracy: 0.6772}}
  - {learner: ensembles, fusion: stack_knn, tags: {paper_name: Stacking 6, paper_accuracy: 0.7165}}
  - {learner: ensembles, fusion: stack_svm, tags: {paper_name: Stacking 7, paper_accuracy: 0.7874}}
  - {learner: ensembles, fusion: stack_lr, tags: {paper_name: Stacking 8, paper_accuracy: 0.7874}}
  - {learner: ensembles, fusion: stack_lda, tags: {paper_name: Stacking 9, paper_accuracy: 0.8031}}
  - {learner: ensembles, fusion: stack_mlp, tags: {paper_name: Stacking 10, paper_accuracy: 0.7717}}
  - {learner: ensembles, fusion: stack_gp, tags: {paper_name: Stacking 11, paper_accuracy: 0.8110}}
  - {learner: ensembles, fusion: stack_nb, tags: {paper_name: Stacking 12, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: stack_rf, tags: {paper_name: Stacking 13, paper_accuracy: 0.8189}}
  - {learner: basics, fusion: stack_lightgbm, tags: {paper_name: Stacking 14, paper_accuracy: 0.8031}}
  - {learner: basics, fusion: stack_xgboost, tags: {paper_name: Stacking 15, paper_accuracy: 0.8110}}
  - {learner: basics, fusion: stack_catboost, tags: {paper_name: Stacking 16, paper_accuracy: 0.8268}}
  - {learner: basics, fusion: stack_dt, tags: {paper_name: Stacking 17, paper_accuracy: 0.7008}}
  - {learner: basics, fusion: stack_knn, tags: {paper_name: Stacking 18, paper_accuracy: 0.7087}}
  - {learner: basics, fusion: stack_svm, tags: {paper_name: Stacking 19, paper_accuracy: 0.7953}}
  - {learner: basics, fusion: stack_lr, tags: {paper_name: Stacking 20, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: stack_lda, tags: {paper_name: Stacking 21, paper_accuracy: 0.8031}}
  - {learner: basics, fusion: stack_mlp, tags: {paper_name: Stacking 22, paper_accuracy: 0.6850}}
  - {learner: basics, fusion: stack_gp, tags: {paper_name: Stacking 23, paper_accuracy: 0.7795}}
  - {learner: basics, fusion: stack_nb, tags: {paper_name: Stacking 24, paper_accuracy: 0.7953}}
  # Table 14
  - learner: [[rf]]
    fusion: stack_lr
    tags: {paper_name: Stacking 25, paper_accuracy: 0.7795}
  - learner: [[rf, lightgbm]]
    fusion: stack_lr
    tags: {paper_name: Stacking 26, paper_accuracy: 0.8189}
  - learner: [[rf, lightgbm, xgboost]]
    fusion: stack_lr
    tags: {paper_name: Stacking 27, paper_accuracy: 0.7795}
  - learner: [[rf, lightgbm, xgboost, catboost]]
    fusion: stack_lr
    tags: {paper_name: Stacking 28, paper_accuracy: 0.7874}
  - learner: [[rf, lightgbm, xgboost, catboost, dt]]
    fusion: stack_lr
    tags: {paper_name: Stacking 29, paper_accuracy: 0.8031}
  - learner: [[rf, lightgbm, xgboost, catboost, dt, knn]]
    fusion: stack_lr
    tags: {paper_name: Stacking 30, paper_accuracy: 0.7953}
  - learner: [[rf, lightgbm, xgboost, catboost, dt, knn, svm]]
    fusion: stack_lr
    tags: {paper_name: Stacking 31, paper_accuracy: 0.8110}
  - learner: [[rf, lightgbm, xgboost, catboost, dt, knn, svm, lda]]
    fusion: stack_lr
    tags: {paper_name: Stacking 32, paper_accuracy: 0.8031}
  - learner: [[rf, lightgbm, xgboost, catboost, dt, knn, svm, lda, mlp]]
    fusion: stack_lr
    tags: {paper_name: Stacking 33, paper_accuracy: 0.8031}
  - learner: [[rf, lightgbm, xgboost, catboost, dt, knn, svm, lda, mlp, gp]]
    fusion: stack_lr
    tags: {paper_name: Stacking 34, paper_accuracy: 0.8189}
  - learner: [[rf, lightgbm, xgboost, catboost, dt, knn, svm, lda, mlp, gp, nb]]
    fusion: stack_lr
    tags: {paper_name: Stacking 35, paper_accuracy: 0.8031}
  # Tables 8 to 13
  - {learner: ensembles, fusion: vote_equal, tags: {paper_name: Voting 1, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: vote_equal, tags: {paper_name: Voting 2, paper_accuracy: 0.7559}}
  - {learner: all12, fusion: vote_equal, tags: {paper_name: Voting 3, paper_accuracy: 0.8110}}
  - {learner: ensembles, fusion: vote_accuracy, tags: {paper_name: Voting 4, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: vote_accuracy, tags: {paper_name: Voting 5, paper_accuracy: 0.7559}}
  - {learner: all12, fusion: vote_accuracy, tags: {paper_name: Voting 6, paper_accuracy: 0.8031}}
  - {learner: ensembles, fusion: vote_precision, tags: {paper_name: Voting 7, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: vote_precision, tags: {paper_name: Voting 8, paper_accuracy: 0.7795}}
  - {learner: all12, fusion: vote_precision, tags: {paper_name: Voting 9, paper_accuracy: 0.8110}}
  - {learner: ensembles, fusion: vote_recall, tags: {paper_name: Voting 10, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: vote_recall, tags: {paper_name: Voting 11, paper_accuracy: 0.7717}}
  - {learner: all12, fusion: vote_recall, tags: {paper_name: Voting 12, paper_accuracy: 0.8110}}
  - {learner: ensembles, fusion: vote_f1, tags: {paper_name: Voting 13, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: vote_f1, tags: {paper_name: Voting 14, paper_accuracy: 0.7795}}
  - {learner: all12, fusion: vote_f1, tags: {paper_name: Voting 15, paper_accuracy: 0.8268}}
  - {learner: ensembles, fusion: vote_cv_mean, tags: {paper_name: Voting 16, paper_accuracy: 0.7874}}
  - {learner: basics, fusion: vote_cv_mean, tags: {paper_name: Voting 17, paper_accuracy: 0.7717}}
  - {learner: all12, fusion: vote_cv_mean, tags: {paper_name: Voting 18, paper_accuracy: 0.8268}}
  # Figure 14: M-1 is above.
  - {learner: rf, features: &subsets [m2, m3, m4, m5, m6], tags: {paper_name: clf1}}
  - {learner: lightgbm, features: *subsets, tags: {paper_name: clf2}}
  - {learner: xgboost, features: *subsets, tags: {paper_name: clf3}}
  - {learner: catboost, features: *subsets, tags: {paper_name: clf4}}
  - {learner: [[rf, lightgbm]], fusion: stack_lr, features: *subsets, tags: {paper_name: Stacking 26}}
  - {learner: all12, fusion: vote_f1, features: *subsets, tags: {paper_name: Voting 15}}
  # The two steps between the paper's split and a new site.
  - {learner: [rf, knn], protocol: paper, protocol.clean: true, protocol.repeats: 1}
  - {learner: [rf, knn], protocol: rock}
