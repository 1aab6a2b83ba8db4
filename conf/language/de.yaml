# German.
code: de
spacy_model: de_core_news_sm
whisper_suffix: ""
voices: [de_DE-thorsten-medium]
fillers: [äh, ähm, öh, öhm, hm]
examples:
  - ["Äh, der Bus fährt um, ähm, halb sieben.", "der Bus fährt um halb sieben."]
  - ["Ich habe die die Schlüssel in deinen Mantel gesteckt.", "Ich habe die Schlüssel in deinen Mantel gesteckt."]
  - ["Na ja, das passt mir gut.", "Na ja, das passt mir gut."]
  - ["Wir haben es gr- blau gestrichen.", "Wir haben es blau gestrichen."]
  - ["Könntest du — ich trage es einfach selbst.", "ich trage es einfach selbst."]
prompts:
  string: |-
    Jede Eingabe ist ein Redebeitrag aus einem Transkript. Schreibe ihn ab und lass dabei Fülllaute und Pausen, wiederholte oder korrigierte Wörter und abgebrochene Satzanfänge weg. Alle anderen Wörter bleiben unverändert. Füge nichts hinzu und antworte nur mit dem bereinigten Beitrag.

    {examples}
    Input: {text}
    Output:
  json: |-
    Die Eingabe ist eine JSON-Liste von Redebeiträgen aus einem Transkript. Schreibe jeden ab und lass dabei Fülllaute und Pausen, wiederholte oder korrigierte Wörter und abgebrochene Satzanfänge weg. Alle anderen Wörter bleiben unverändert. Antworte nur mit einer JSON-Liste, mit einer Zeichenkette je Beitrag, in derselben Reihenfolge.

    {examples}
    Input: {text}
    Output:
