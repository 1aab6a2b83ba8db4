# vLLM, Ollama or llama.cpp: set model.name, model.base_url and model.context.
defaults: [gpt, _self_]
name: ""
context: 4096
limit_field: max_tokens
reasoning_effort: null
base_url_env: LLM_SERVER_URL
api_key_env: LLM_SERVER_KEY
timeout: 600
