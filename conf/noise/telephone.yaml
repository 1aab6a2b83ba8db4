# The telephone band, through increasingly lossy codecs. "+" chains codecs.
_target_: endow_exp.noise.telephone.Telephone
lines: [g711, g726_24k, gsm, gsm+adpcm_16k+gsm, gsm+adpcm_16k+gsm+adpcm_16k+gsm+adpcm_16k+gsm]
