# An OpenAI-compatible transcription endpoint.
_target_: endow_exp.asr.api.TranscriptionAPI
name: gpt-transcribe
language: ${language.code}
hotwords: null # a file of terms to bias the recognizer toward, one on each line
base_url: null
api_key_env: OPENAI_API_KEY
concurrency: 8
retries: 6
timeout: 120
