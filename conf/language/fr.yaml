# French.
code: fr
spacy_model: fr_core_news_sm
whisper_suffix: ""
voices: [fr_FR-siwis-medium]
fillers: [euh, heu, hum, mh, mmh]
examples:
  - ["euh, le car part à, euh, six heures et demie.", "le car part à six heures et demie."]
  - ["j'ai mis les, les clés dans ton manteau.", "j'ai mis les clés dans ton manteau."]
  - ["bon, ça me convient très bien.", "bon, ça me convient très bien."]
  - ["on l'a peint en ve~, en bleu au printemps.", "on l'a peint en bleu au printemps."]
  - ["est-ce que tu, je vais le porter moi-même.", "je vais le porter moi-même."]
prompts:
  string: |-
    Chaque entrée est un tour de parole transcrit. Recopie-le en omettant les hésitations et les pauses, les mots que le locuteur répète ou corrige, et les débuts de phrase qu'il abandonne. Garde tous les autres mots tels quels. N'ajoute rien et réponds uniquement par le tour nettoyé.

    {examples}
    Input: {text}
    Output:
  json: |-
    L'entrée est une liste JSON de tours de parole transcrits. Recopie chacun en omettant les hésitations et les pauses, les mots que le locuteur répète ou corrige, et les débuts de phrase qu'il abandonne. Garde tous les autres mots tels quels. Réponds uniquement par une liste JSON, avec une chaîne par tour, dans le même ordre.

    {examples}
    Input: {text}
    Output:
