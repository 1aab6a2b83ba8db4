# Your conversations (task.path) and queries with gold summaries (task.questions).
defaults: [shared/table@_here_, shared/summary@_here_, _self_]
_target_: endow_exp.task.datasets.tabular.TabularSummarizationTask
questions: null
