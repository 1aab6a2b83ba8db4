# Harper Valley: the caller's intent in 1,446 acted bank calls, with recordings and a machine transcript.
defaults: [shared/harper_valley@_here_, _self_]
_target_: endow_exp.task.datasets.harper_valley.HarperValleyIntentTask
unit: conversation
max_tokens: 12
decoding: ${decoding}
labels:
  check balance: check balance
  get branch hours: get branch hours
  order checks: order checks
  pay bill: pay bill
  replace card: replace card
  reset password: reset password
  schedule appointment: schedule appointment
  transfer money: transfer money
prompt: |-
  {text}

  What does the caller want to do? Reply with one of these options only.
  {labels}
