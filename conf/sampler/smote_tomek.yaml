_target_: imblearn.combine.SMOTETomek
