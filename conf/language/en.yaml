# English.
code: en
spacy_model: en_core_web_sm
whisper_suffix: .en
voices: [en_US-ljspeech-medium]
fillers: [uh, um, uhm, er, erm, hm, hmm, mm]
examples:
  - ["Uh, the bus leaves at, um, half past six.", "the bus leaves at half past six."]
  - ["I put the the keys in your coat.", "I put the keys in your coat."]
  - ["Well, that sounds fine to me.", "Well, that sounds fine to me."]
  - ["We painted it gr- blue last spring.", "We painted it blue last spring."]
  - ["Could you — I'll just carry it myself.", "I'll just carry it myself."]
prompts:
  string: |-
    Each input is one turn of transcribed speech. Copy it, leaving out fillers and pauses, words that the speaker repeats or corrects, and beginnings that the speaker abandons. Keep every other word exactly as it is, in its own language. Add nothing, and reply with the cleaned turn only.

    {examples}
    Input: {text}
    Output:
  json: |-
    The input is a JSON list of turns of transcribed speech. Copy each turn, leaving out fillers and pauses, words that the speaker repeats or corrects, and beginnings that the speaker abandons. Keep every other word exactly as it is, in its own language. Reply with a JSON list only, with one string for each turn, in the same order.

    {examples}
    Input: {text}
    Output:
