# Polish.
code: pl
spacy_model: pl_core_news_sm
whisper_suffix: ""
voices: [pl_PL-darkman-medium]
fillers: ["(yy)", "(...)", "...", yy, yyy, eee, mmm]
examples:
  - ["(yy) Autobus odjeżdża o (yy) wpół do siódmej .", "Autobus odjeżdża o wpół do siódmej ."]
  - ["Klucze są w ... w twoim płaszczu .", "Klucze są w twoim płaszczu ."]
  - ["No dobrze , to mi pasuje .", "No dobrze , to mi pasuje ."]
  - ["Pomalowaliśmy go na zie... niebiesko .", "Pomalowaliśmy go na niebiesko ."]
  - ["Czy mógłbyś ... sama to zaniosę .", "sama to zaniosę ."]
prompts:
  string: |-
    Każde wejście to jedna wypowiedź z transkrypcji rozmowy. Przepisz ją, pomijając wypełniacze i pauzy, słowa powtórzone lub poprawione przez mówcę oraz porzucone początki zdań. Pozostałe słowa zachowaj bez zmian. Niczego nie dodawaj i podaj tylko oczyszczoną wypowiedź.

    {examples}
    Input: {text}
    Output:
  json: |-
    Wejście to lista JSON z wypowiedziami z transkrypcji rozmowy. Przepisz każdą z nich, pomijając wypełniacze i pauzy, słowa powtórzone lub poprawione przez mówcę oraz porzucone początki zdań. Pozostałe słowa zachowaj bez zmian. Podaj tylko listę JSON, po jednym napisie na wypowiedź, w tej samej kolejności.

    {examples}
    Input: {text}
    Output:
