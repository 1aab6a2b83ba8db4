# The disfluency probe on DiaBiz (Polish), where every `discourse` token is a filler.
defaults: [shared/probe@_here_, /language@corpus: pl, _self_]
filler_relation: discourse
listed_only: false
