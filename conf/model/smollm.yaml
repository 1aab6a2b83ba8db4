# SmolLM2 360M: a small chat model.
defaults: [flan_t5, _self_]
name: HuggingFaceTB/SmolLM2-360M-Instruct
