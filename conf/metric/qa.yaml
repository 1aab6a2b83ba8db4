# Fuzzy ratio, token F1 and exact match, for short answers.
_target_: endow_exp.metric.span.SpanMetric
language: ${language.code}
normalizer: ${normalizer}
