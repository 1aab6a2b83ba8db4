# Reverberation, then office babble or your own background noise, at several SNRs.
_target_: endow_exp.noise.additive.AdditiveNoise
snrs: [10, 5, 0, -5, -10]
target_wers: [] # if given, the SNRs that reach them replace `snrs`
background: null # audio files or directories
voice: en_US-john-medium # of the babble
talkers: 6
rooms: 32 # the number of simulated room impulse responses; null for a room per clip, 0 for none
responses: null
rate: 16000
