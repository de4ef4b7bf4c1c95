defaults: [none, _self_]
search: {_target_: optuna.samplers.TPESampler}
