# The published cases if they are at hand or can be downloaded, else simulated ones.
defaults: [published, _self_]
kind: auto
