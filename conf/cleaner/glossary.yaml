# Replaces what is spelled or sounds like the terms in cleaner.path, one a line. Needs no reference.
_target_: endow_exp.cleaner.glossary.GlossaryCleaner
path: ???
similarity: 80
phonetic: true # match by sound too, in English
language: ${language.code}
