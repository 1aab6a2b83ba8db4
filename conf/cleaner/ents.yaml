# Repairs named entities, using the reference.
_target_: endow_exp.cleaner.oracle.WordTypeCleaner
word_type: ents
