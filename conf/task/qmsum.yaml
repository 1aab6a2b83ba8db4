# QMSum: queries about 35 meetings, answered with a summary.
defaults: [shared/summary@_here_, _self_]
_target_: endow_exp.task.datasets.qmsum.QMSumTask
path: null # null downloads it
limit: null # conversations
sampling: random # or first: which conversations `limit` selects
seed: ${seed} # of the random sample
source:
  url: https://raw.githubusercontent.com/Yale-LILY/QMSum/83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e/data/ALL/jsonl
  files:
    test.jsonl: 6bcd428211260ad2efae3af76cbaf6a7f5ae4bb5e1e59c45a4b8e89539cb9208
