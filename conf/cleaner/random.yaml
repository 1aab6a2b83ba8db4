# A control: repairs as many errors as the cleaner cleaner.like does, chosen at random.
_target_: endow_exp.cleaner.oracle.RandomCleaner
like: nouns
seed: ${seed}
