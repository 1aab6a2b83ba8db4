max_tokens: 200
prompt: |-
  Here is the transcript of a meeting, or a part of it.

  {transcript}

  Answer this query in one short paragraph, using only the transcript.
  Query: {question}
merge_prompt: |-
  Each note below answers the same query from another part of one meeting.

  {answers}

  Merge the notes into one short paragraph that answers the query. Leave out notes that have nothing to say on it.
  Query: {question}
