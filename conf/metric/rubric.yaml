# Free-form answers and summaries graded against a rubric by the judge (model@judge=OPTION).
_target_: endow_exp.metric.rubric.RubricMetric
max_grade: 5 # grades run from 1; the score scales them to between 0 and 1
max_tokens: 8
rubric: |-
  Give the highest grade to an answer that has every fact of the gold answer and contradicts none. Give the lowest grade to an answer that has none of them. Wording, length and style do not count.
prompt: |-
  Grade an answer from 1 (lowest) to {max_grade} (highest) by this rubric:
  {rubric}

  Question: {question}

  Gold answer: {gold}

  Answer to grade: {answer}

  Reply with the grade only.
