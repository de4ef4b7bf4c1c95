_target_: imblearn.combine.SMOTEENN
