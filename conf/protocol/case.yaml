# The cases are shuffled, whatever their sites, rocks or order.
defaults: [site, _self_]
name: case
