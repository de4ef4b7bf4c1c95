defaults: [none, _self_]
search: tpe
