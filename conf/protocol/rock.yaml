# Each rock stays on one side of every split. Sites do not.
defaults: [site, _self_]
name: rock
