# The disfluency probe on Slovenian SST, which marks `discourse:filler`.
defaults: [shared/probe@_here_, /language@corpus: sl, _self_]
filler_relation: discourse:filler
listed_only: false
