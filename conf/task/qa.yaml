# Your conversations (task.path) and questions with short answers (task.questions).
defaults: [shared/table@_here_, shared/span@_here_, _self_]
_target_: endow_exp.task.datasets.tabular.TabularQATask
questions: null
