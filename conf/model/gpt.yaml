# GPT-6 Luna, without reasoning. Reads OPENAI_API_KEY, and OPENAI_BASE_URL if it is set.
_target_: endow_exp.model.openai_chat.OpenAIChat
name: gpt-6-luna
revision: null # any new value requests all replies again, for new weights behind the same name
context: 128000
tokenizer: null # the served model's hub id or directory, for exact token counts
temperature: 0
seed: ${seed} # unused at temperature 0
limit_field: auto # max_completion_tokens for gpt-5 and later, else max_tokens
reasoning_effort: auto # none for gpt-5 and later unless reasoning_tokens is set, else not sent
reasoning_tokens: 0
supports_choices: true # send a task's labels as a response schema
supports_tools: true # false describes the tools in the prompt
input: text # or audio: the model gets each clip in place of its transcript
extra: {} # more fields for each request
base_url: null
base_url_env: OPENAI_BASE_URL
api_key_env: OPENAI_API_KEY
concurrency: 16
retries: 6
timeout: 120
