# GPT-3.5, from the disfluency paper. Retired by OpenAI; cached runs work.
defaults: [gpt, _self_]
name: gpt-3.5-turbo
context: 16385
