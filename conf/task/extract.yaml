# Your conversations (task.path) and the gold values of typed fields (task.fields, task.gold).
defaults: [shared/table@_here_, shared/fields@_here_, _self_]
_target_: endow_exp.task.datasets.tabular_fields.TabularExtractionTask
gold: null # a table with `conversation` and a column for each field; null means that task.path has those columns
fields: {} # NAME: text, number, money, date, time or phone
