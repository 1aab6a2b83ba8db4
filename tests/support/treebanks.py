"""Builds CoNLL-U text and random dependency trees."""

from hypothesis import strategies as st

from endow_exp.task.disfluency.turns import Token

_FORMS = st.sampled_from(["to", "To", "ja", "żółć", "...", ".", ",", "(yy)", "n-", "l'", "de", "é"])
_MULTIWORD_TOKENS = st.sampled_from([("du", "de", "le"), ("don't", "do", "n't"), ("gonna", "gon", "na")])
_RELATIONS = st.sampled_from(["obj", "obj", "obj", "discourse", "reparandum", "parataxis:restart"])


def format_sentence(words, *comments):
    """Return one CoNLL-U sentence. Each of `words` starts with its form, head id and relation."""
    lines = [f"# {comment}" for comment in comments]
    for word_id, (form, head_id, relation, *_) in enumerate(words, 1):
        lines.append(f"{word_id}\t{form}\t_\t_\t_\t_\t{head_id}\t{relation}\t_\t_")
    return "\n".join(lines) + "\n\n"


@st.composite
def dependency_trees(draw):
    """A strategy for the tokens, head ids and relations of a sentence."""
    tokens = []
    for surface_token in draw(st.lists(_FORMS | _MULTIWORD_TOKENS, min_size=1, max_size=12)):
        if isinstance(surface_token, str):
            tokens.append(Token(surface_token, "", space_after=surface_token[-1].isalpha() or draw(st.booleans())))
        else:
            form, first_word, second_word = surface_token
            tokens += [Token(first_word, "", multiword_form=form, word_count=2), Token(second_word, "")]
    root_id, *other_ids = draw(st.permutations(range(1, len(tokens) + 1)))
    head_by_id = {root_id: 0}
    for word_id in other_ids:
        head_by_id[word_id] = draw(st.sampled_from(list(head_by_id)))
    return tokens, [head_by_id[word_id] for word_id in sorted(head_by_id)], [draw(_RELATIONS) for _ in tokens]
