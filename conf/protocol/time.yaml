# Each fold is forecast from earlier rows alone. data.order names the column that orders them.
defaults: [site, _self_]
name: time
