# The disfluency probe on English GUM, whose fillers are the listed `discourse` tokens.
defaults: [shared/probe@_here_, /language@corpus: en, _self_]
filler_relation: discourse
listed_only: true
