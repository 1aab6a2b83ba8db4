# A model corrects ASR errors. Needs no reference.
_target_: endow_exp.cleaner.llm.LLMCleaner
prompt: |-
  A speech recogniser wrote each input, and may have misheard some words. Write what the speaker most likely said, in the same language. Change only words that look misheard, and reply with nothing else.

  {examples}
  Input: {text}
  Output:
examples:
  - [Please pass me the sought and pepper., Please pass me the salt and pepper.]
  - [The shop opens at nine., The shop opens at nine.]
  - [We need to by to tickets for the concert., We need to buy two tickets for the concert.]
