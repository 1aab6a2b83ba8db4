# Repairs nouns, verbs, adjectives and adverbs, using the reference.
_target_: endow_exp.cleaner.oracle.WordTypeCleaner
word_type: content
