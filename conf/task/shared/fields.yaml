language: ${language.code}
date_order: null # day_first or month_first, for dates such as 3/5/2027
decoding: ${decoding} # of fields with choices
max_tokens: 40
default_question: What is the {field}?
prompt: |-
  Read the conversation and answer the question with the value only. If the conversation does not give it, answer "unanswerable".

  {transcript}

  Question: {question}
  Answer:
