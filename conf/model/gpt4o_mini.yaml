# GPT-4o mini, from the ENDow paper. OpenAI's shutdown date is 2027-01-14; cached runs work after it.
defaults: [gpt, _self_]
name: gpt-4o-mini
