# The task's default metrics, with pairwise rank for summaries.
defaults:
  - pairwise@by_kind.summary
  - qa@by_kind.span
  - classification@by_kind.label
  - fields@by_kind.field
  - tool_calls@by_kind.tool_call
  - word_accuracy@by_kind.transcript
  - _self_
by_kind:
  summary:
    undecided: tie
