# Llama 3.1 8B (128K context; gated).
defaults: [flan_t5, _self_]
name: meta-llama/Llama-3.1-8B-Instruct
