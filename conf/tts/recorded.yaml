# Your recordings, from the audio column of task.path, beside its transcripts, or from tts.path.
_target_: endow_exp.tts.recorded.RecordedAudio
path: null # a directory with a file for each conversation; or a list, with one directory for each speaker
channels: mix # or separate: each channel of a whole recording holds one speaker
