# Repairs nouns, using the reference.
_target_: endow_exp.cleaner.word_type.WordTypeCleaner
word_type: nouns
