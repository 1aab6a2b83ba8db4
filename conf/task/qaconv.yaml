# QAConv: questions about court hearings and radio interviews.
defaults: [shared/span@_here_, _self_]
_target_: endow_exp.task.datasets.qaconv.QAConvTask
path: null # null downloads it
limit: null # conversations
sampling: random # or first: which conversations `limit` selects
seed: ${seed} # of the random sample
source:
  url: https://raw.githubusercontent.com/salesforce/QAConv/07901b60464e72ed7222416d89706727f076f2f1/dataset
  files:
    QAConv-V1.1.zip: 74c6039a1fb12d1e2d7e64c97565a3a83321af206e043f76f1b38183921563db
