# Llama 3 8B (8K context; gated).
defaults: [flan_t5, _self_]
name: meta-llama/Meta-Llama-3-8B-Instruct
