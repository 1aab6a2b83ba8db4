# Your conversations (task.path), tool schemas (task.tools) and gold function calls (task.gold).
defaults: [shared/table@_here_, shared/tools@_here_, _self_]
_target_: endow_exp.task.datasets.tabular_tool_calls.TabularToolCallTask
gold: null # a table with `conversation`, `function` and `arguments`; null means that task.path has those columns
tools: null # a JSON file of OpenAI-style tool schemas
