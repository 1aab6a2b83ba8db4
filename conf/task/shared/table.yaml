path: null
limit: null # conversations
sampling: random # or first: which conversations `limit` selects
seed: ${seed} # of the random sample
encoding: null # null detects it
columns: # your header for each column
  text: text
  conversation: conversation
  speaker: speaker
  label: label
  question: question
  answer: answer
  audio: audio
  start: start
  end: end
