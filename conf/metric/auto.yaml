# The task's default metrics.
defaults:
  - rouge@by_kind.summary
  - qa@by_kind.span
  - classification@by_kind.label
  - fields@by_kind.field
  - tool_calls@by_kind.tool_call
  - word_accuracy@by_kind.transcript
