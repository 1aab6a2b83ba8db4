# Macro-F1 and accuracy, for labels.
_target_: endow_exp.metric.classification.ClassificationMetric
