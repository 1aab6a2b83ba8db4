"""Alignment of a hypothesis whose speakers are audio channels, and so are never confused."""

from collections.abc import Sequence
from itertools import accumulate

from endow_exp.core.transcript import Segment
from endow_exp.text.conversation_alignment import ConversationAlignment, align_conversation
from endow_exp.text.speaker_error_rate import count_speaker_errors, group_words_by_speaker
from endow_exp.text.surface_tokens import split_tokens
from endow_exp.text.token_assignment import NormalizeFunction


def align_channels(
    reference: Sequence[Segment], hypothesis: Sequence[Segment], normalize: NormalizeFunction
) -> ConversationAlignment:
    """Aligns each channel to the turns of one reference speaker, so that overlapping speech needs no times.

    If the channels and the speakers do not pair up one to one, the conversation is aligned as a whole.
    """
    speaker_words = group_words_by_speaker(reference, normalize)
    channel_words = group_words_by_speaker(hypothesis, normalize)
    if len(speaker_words) != len(channel_words):
        return align_conversation(reference, hypothesis, normalize)

    token_offsets = [0, *accumulate(len(split_tokens(segment.text)) for segment in hypothesis)]
    texts = [""] * len(reference)
    token_indices: list[tuple[int, ...]] = [()] * len(reference)
    for channel, speaker in count_speaker_errors(speaker_words, channel_words).speaker_mapping.items():
        turn_indices = [index for index, segment in enumerate(reference) if segment.speaker == speaker]
        piece_indices = [index for index, segment in enumerate(hypothesis) if segment.speaker == channel]
        channel_tokens = [token for i in piece_indices for token in range(token_offsets[i], token_offsets[i + 1])]
        alignment = align_conversation(
            [reference[index] for index in turn_indices], [hypothesis[index] for index in piece_indices], normalize
        )
        for turn_index, text, indices in zip(turn_indices, alignment.texts, alignment.token_indices, strict=True):
            texts[turn_index] = text
            token_indices[turn_index] = tuple(channel_tokens[index] for index in indices)
    return ConversationAlignment(tuple(reference), tuple(hypothesis), tuple(texts), tuple(token_indices))
