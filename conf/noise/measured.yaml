# Measured room impulse responses from the directory noise.responses, then background noise.
defaults: [office, _self_]
responses: room_responses
