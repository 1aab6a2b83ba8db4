# Drops listed fillers and immediate repeats. Needs no reference.
_target_: endow_exp.cleaner.fillers.FillerCleaner
fillers: ${language.fillers}
