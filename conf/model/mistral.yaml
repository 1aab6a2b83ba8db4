# Mistral 7B, with the paper's 8K context.
defaults: [flan_t5, _self_]
name: mistralai/Mistral-7B-Instruct-v0.3
context: 8192
