max_tokens: 24
prompt: |-
  Read the conversation and answer the question with a few words from it. If the conversation does not say, answer "unanswerable".

  {transcript}

  Question: {question}
  Answer:
