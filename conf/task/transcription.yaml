# Error rates only, of your reference transcripts (task.path). No language model is loaded.
defaults: [shared/table@_here_, _self_]
_target_: endow_exp.task.transcription.TranscriptionTask
