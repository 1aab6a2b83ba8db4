# Repairs speaker attribution only, using the reference. The words stay as recognized.
_target_: endow_exp.cleaner.speakers.SpeakerCleaner
