import re


class Replace:
    """Replaces whole words. `words` maps each misrecognized word to its correct spelling."""

    def __init__(self, words):
        self.words = words

    def clean(self, texts):
        return [re.sub(r"\w+", self._replace_word, text) for text in texts]

    def _replace_word(self, match):
        word = match.group()
        return self.words.get(word, word)
