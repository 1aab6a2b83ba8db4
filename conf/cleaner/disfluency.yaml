# A model removes disfluencies, as in the probe. Needs no reference.
_target_: endow_exp.cleaner.llm.LLMCleaner
prompt: ${language.prompts.string}
examples: ${language.examples}
