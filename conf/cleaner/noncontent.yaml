# Repairs all other words, and punctuation, using the reference.
_target_: endow_exp.cleaner.oracle.WordTypeCleaner
word_type: noncontent
