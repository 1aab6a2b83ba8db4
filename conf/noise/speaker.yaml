# One competing speaker.
defaults: [office, _self_]
snrs: [20, 15, 10, 5, 0]
talkers: 1
voice: en_GB-cori-high
