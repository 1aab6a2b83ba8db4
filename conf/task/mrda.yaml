# MRDA: the dialogue act of 1,200 utterances from 12 meetings.
_target_: endow_exp.task.datasets.mrda.MRDATask
path: null # null downloads it
limit: null # conversations
sampling: random # or first: which conversations limit selects
seed: ${seed}
edge: 50 # utterances from each end of a meeting
max_tokens: 8
decoding: ${decoding}
labels:
  s: statement
  fh: floor holder
  b: continuer
  qy: yes-no question
  fg: floor grabber
  "%": abandoned
  qw: wh-question
  h: hold before answer
  qrr: or-clause
  qr: or-question
  qh: rhetorical question
  qo: open-ended question
prompt: |-
  Name the dialogue act of one utterance from a meeting. Reply with the name only.

  - statement: gives a fact, an opinion or agreement
  - floor holder: fills a pause to keep the turn
  - continuer: shows that the listener is following
  - yes-no question: asks for a yes or a no
  - floor grabber: tries to take the turn
  - abandoned: breaks off, or is interrupted
  - wh-question: asks who, what, when, where, why or how
  - hold before answer: stalls before answering
  - or-clause: adds an "or" to a yes-no question
  - or-question: offers a choice
  - rhetorical question: expects no answer
  - open-ended question: invites any reply

  Utterance: {text}
  Dialogue act:
source:
  url: https://raw.githubusercontent.com/NathanDuran/MRDA-Corpus/58006b32d4e36ca518e365899924cd56035466a2/mrda_data/test
  files:
    Bed006.txt: 91c164c9412eef8c8a55ddbd8ee022e9f927f451a15922362be6dff8f7143ac3
    Bed012.txt: 127132a8b7b1616bcbe3bf64593a2a35205be20048cf852a104e3a2bf9b8143d
    Bed016.txt: fd1e58069d5e8958e2ce104b1db6d7d942a6e6cebb06a8b2e1e0287e1a3e3534
    Bmr001.txt: cda5785703d645298f0c3edcfd8180f8d4ef0c5a754ed375d9027dc79b0ee236
    Bmr010.txt: 826cc7b0a5e980a31f78c50167940b2e82b667f2b25d798fd917ba42aeb44ccd
    Bmr018.txt: 424a3ce275256f7ea35ee788fa594754dbaa469044fe602e8ecaf3f9c30ac608
    Bmr022.txt: b18a4db522f1fddead349cc0f00d06c3ba718542479964526f2d4e91da1ff4af
    Bmr028.txt: 2daa6381fbe9eae82edbadf86979512c032279ed709f2788f1b6e88d32a76532
    Bro008.txt: bd4c4f3871e1492898f2207a4326d9dede78f7df9a1db2c9f53ac0421de500fb
    Bro014.txt: 1718b9cd1c504f2a1feb7dfefaf0271f0f17ff17c6db791db77e46b12d3de735
    Bro021.txt: 54f6487b00c46447f8d8c977e490eb13d5e12095e156611754e09c009d53d67d
    Bro027.txt: ce110ff8e009fae15cd4aa7fd064c4890df8d3e6497cbc4b500f0ee711580bc6
