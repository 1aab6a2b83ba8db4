# The disfluency probe on French Rhapsodie, whose fillers are the listed `discourse` tokens.
defaults: [shared/probe@_here_, /language@corpus: fr, _self_]
filler_relation: discourse
listed_only: true
