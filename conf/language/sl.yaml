# Slovenian. Has no Piper voice set: give tts.voices, or use recordings.
code: sl
spacy_model: sl_core_news_sm
whisper_suffix: ""
voices: []
fillers: [e, eee, eem, em, mmm]
examples:
  - ["eee , avtobus odpelje ob , e , pol sedmih .", "avtobus odpelje ob pol sedmih ."]
  - ["ključi so v , v tvojem plašču .", "ključi so v tvojem plašču ."]
  - ["no , to mi čisto ustreza .", "no , to mi čisto ustreza ."]
  - ["ograjo smo pobarvali zel- modro .", "ograjo smo pobarvali modro ."]
  - ["a bi lahko … bom kar sama nesla .", "bom kar sama nesla ."]
prompts:
  string: |-
    Vsak vnos je ena vloga iz zapisanega govora. Prepiši jo in pri tem izpusti mašila in premore, besede, ki jih govorec ponovi ali popravi, ter začetke, ki jih opusti. Vse druge besede pusti nespremenjene. Ničesar ne dodajaj in odgovori samo z očiščenim besedilom.

    {examples}
    Input: {text}
    Output:
  json: |-
    Vnos je seznam JSON z vlogami iz zapisanega govora. Prepiši vsako in pri tem izpusti mašila in premore, besede, ki jih govorec ponovi ali popravi, ter začetke, ki jih opusti. Vse druge besede pusti nespremenjene. Odgovori samo s seznamom JSON, z enim nizom za vsako vlogo, v istem vrstnem redu.

    {examples}
    Input: {text}
    Output:
