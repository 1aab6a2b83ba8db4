defaults: [/language@english: en, _self_]
_target_: endow_exp.task.disfluency.task.DisfluencyTask
path: null # CoNLL-U (a file or a directory), or the paper's JSON
limit: null # conversations
sampling: random # or first: which conversations `limit` selects
seed: ${seed} # of the random sample
protocol: string # or json: several turns in one prompt
turns_per_prompt: 8 # for json
instructions: english # or native: in the corpus's language
prompt: null # your own, in place of either
