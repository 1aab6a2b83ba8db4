# Summaries ranked by the judge (model@judge=OPTION), and ROUGE.
_target_: endow_exp.metric.pairwise.PairwiseMetric
language: ${language.code}
normalizer: ${normalizer}
seed: ${seed}
undecided: excluded # or tie: how a comparison without a verdict is scored
max_tokens: 8
prompt: |-
  Two summaries answer the same query about a meeting. Decide which one agrees better with the gold summary. Length and style do not count.

  Query: {question}

  Gold summary: {gold}

  Summary A: {first}

  Summary B: {second}

  Which is better? Reply with one word: A, B or tie.
