# Twelve short dialogues with 48 questions, shipped with endow.
defaults: [qa, _self_]
_target_: endow_exp.task.datasets.tabular.SampleQATask
