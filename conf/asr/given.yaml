# Precomputed transcripts, from files (asr.systems) or from the asr:NAME columns of task.path.
_target_: endow_exp.asr.precomputed.PrecomputedTranscripts
systems: {} # the directory of each system's transcripts: '+asr.systems={NAME: PATH}'
rows: check # rejects misaligned asr:NAME cells; or realign; or keep: score them row by row
