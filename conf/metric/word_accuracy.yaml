# One minus the error rate, for task=transcription.
_target_: endow_exp.metric.word_accuracy.WordAccuracy
