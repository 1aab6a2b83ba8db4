# An Azure OpenAI deployment. Reads AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_API_KEY.
defaults: [gpt, _self_]
base_url_env: AZURE_OPENAI_ENDPOINT
api_key_env: AZURE_OPENAI_API_KEY
api_version: "2024-10-21"
