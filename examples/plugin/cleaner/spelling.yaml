# Replaces words that the recognizer always gets wrong.
_target_: spelling.Replace
words: { derailer: derailleur, Ashborn: Ashbourne }
