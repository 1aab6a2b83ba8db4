# Llama 2 7B, from the disfluency paper (gated).
defaults: [flan_t5, _self_]
name: meta-llama/Llama-2-7b-chat-hf
