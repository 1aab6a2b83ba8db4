# Repairs the terms in cleaner.path, one a line, using the reference.
_target_: endow_exp.cleaner.terms.TermCleaner
path: ???
