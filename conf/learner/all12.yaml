defaults: [ensembles, basics]
