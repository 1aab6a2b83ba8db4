# Accuracy of the whole call, the function and each argument, for task=tool_call.
_target_: endow_exp.metric.tool_calls.ToolCallMetric
language: ${language.code}
date_order: ${oc.select:task.date_order,null}
tools: ${oc.select:task.tools,null}
