# Your utterances or conversations and their labels (task.path).
defaults: [shared/table@_here_, _self_]
_target_: endow_exp.task.datasets.tabular.TabularClassificationTask
max_tokens: 12
decoding: ${decoding}
labels: {} # the name that the prompt uses for each label, where the label is a code
unit: null # utterance or conversation: what a label belongs to
gold: null # a table with `conversation` and `label`, if task.path has no labels
prompt: auto # or your own, with {text} and optionally {labels}
default_prompts:
  utterance: |-
    Choose the label that fits the utterance best. Reply with the label only.

    Labels:
    {labels}

    Utterance: {text}
    Label:
  conversation: |-
    {text}

    Choose the label that fits this conversation best. Reply with the label only.
    {labels}
