defaults: [none, _self_]
paper: shallow
