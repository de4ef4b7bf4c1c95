defaults: [none, _self_]
search: random
