# ROUGE-1, -2 and -L, for summaries.
_target_: endow_exp.metric.rouge.RougeMetric
language: ${language.code}
normalizer: ${normalizer}
