# Extracts the line of the transcript that best matches the question.
_target_: fakes.FakeModel
context: 100000
