defaults: [none, _self_]
paper: ensembles
