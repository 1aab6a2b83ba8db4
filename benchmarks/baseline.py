"""The paper's procedure without optimizations: one clip and one prompt at a time, and each cleaner tagging both sides afresh."""

_PENN_TAG_PREFIXES = {
    "nouns": ("NN",),
    "verbs": ("VB",),
    "adjs": ("JJ",),
    "advs": ("RB",),
    "content": ("NN", "VB", "JJ", "RB"),
}


def load_recognizer(name):
    from transformers import pipeline

    transcribe = pipeline("automatic-speech-recognition", name, dtype="float32")
    return lambda clip: transcribe(clip.samples, generate_kwargs={"num_beams": 1})["text"]


def load_language_model(name, dtype="float32", device="cpu"):
    """Takes a list of prompts, which the baseline always gives one at a time."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, device_map=device)

    def generate_texts(prompts):
        chats = [[{"role": "user", "content": prompt.text}] for prompt in prompts]
        inputs = tokenizer.apply_chat_template(chats, add_generation_prompt=True, padding=True, return_tensors="pt")
        output = model.generate(**inputs.to(device), max_new_tokens=prompts[0].max_tokens, do_sample=False)
        return [
            text.strip()
            for text in tokenizer.batch_decode(output[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        ]

    return generate_texts


def load_cleaner():
    import jiwer
    import spacy

    from endow_exp.text.tagging import Tagger

    nlp = spacy.load(Tagger().pipeline_directory)

    def has_type(token, word_type):
        if word_type == "noncontent":
            return not has_type(token, "content")
        return bool(token.ent_type_) if word_type == "ents" else token.tag_.startswith(_PENN_TAG_PREFIXES[word_type])

    def repair_hypothesis(reference, hypothesis, word_type):
        reference_tokens, hypothesis_tokens = (
            [token for token in nlp(text) if not token.is_space] for text in (reference, hypothesis)
        )
        words = []
        for chunk in jiwer.process_words(
            *(" ".join(map(str, side)) for side in (reference_tokens, hypothesis_tokens))
        ).alignments[0]:
            reference_chunk, hypothesis_chunk = (
                reference_tokens[chunk.ref_start_idx : chunk.ref_end_idx],
                hypothesis_tokens[chunk.hyp_start_idx : chunk.hyp_end_idx],
            )
            for offset in range(max(len(reference_chunk), len(hypothesis_chunk))):
                pair = reference_chunk[offset : offset + 1], hypothesis_chunk[offset : offset + 1]
                words += pair[0] if any(has_type(token, word_type) for side in pair for token in side) else pair[1]
        return " ".join(map(str, words))

    return repair_hypothesis
