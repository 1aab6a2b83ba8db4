# GPT-4, from the disfluency paper. Retired by OpenAI; cached runs work.
defaults: [gpt, _self_]
name: gpt-4
context: 8192
