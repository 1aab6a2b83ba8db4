path: null # null downloads it
limit: null # calls
sampling: random # or first: which calls `limit` selects
seed: ${seed} # of the random sample
audio_only: false # true selects only the calls whose recordings are in `path`
tts_class: ${oc.select:tts._target_,""} # recordings are downloaded only for tts=recorded
source:
  repository: https://github.com/cricketclub/gridspace-stanford-harper-valley.git
  commit: 0bd721e877c4a85d8c13ff837e68661ea6200a98
