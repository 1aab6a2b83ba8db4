"""The source of a job with `asr=given`: each system is a level."""

from endow_exp.asr.base import Transcription
from endow_exp.asr.precomputed import PrecomputedTranscripts, SegmentsByConversation
from endow_exp.core.dataset import UtteranceTexts
from endow_exp.core.transcript import Segment
from endow_exp.pipeline.alignment import align_hypotheses
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.pipeline.transcript_sources.base import TranscriptSource


class PrecomputedTranscriptSource(TranscriptSource):
    has_named_levels = True

    def __init__(self, transcripts: PrecomputedTranscripts, error_rates: ErrorRateStage) -> None:
        self._transcripts = transcripts
        self._error_rates = error_rates

    def get_transcriptions(self) -> dict[str, list[Transcription]]:
        texts_by_system = self._transcripts.get_column_texts(self._error_rates.dataset)
        if self._transcripts.rows == "realign":
            texts_by_system = {system: self._realign_rows(texts) for system, texts in texts_by_system.items()}
        for system, transcripts in self._transcripts.file_transcripts.items():
            texts_by_system[system] = self._align_files(system, transcripts)
        return {system: [Transcription(text) for text in texts_by_system[system]] for system in sorted(texts_by_system)}

    def load_alignments(self) -> None:
        for system, transcripts in self._transcripts.file_transcripts.items():
            self._align_files(system, transcripts)

    def _align_files(self, system: str, transcripts: SegmentsByConversation) -> UtteranceTexts:
        conversations = self._error_rates.dataset.conversations
        alignments = align_hypotheses(
            conversations, [transcripts[item.id] for item in conversations], self._error_rates
        )
        for conversation, alignment in zip(conversations, alignments, strict=True):
            self._alignments[system, conversation.id] = alignment
        return [text for alignment in alignments for text in alignment.texts]

    def _realign_rows(self, texts: UtteranceTexts) -> UtteranceTexts:
        """A column has no speaker labels, so the task reads the reference's turns."""
        dataset = self._error_rates.dataset
        hypotheses = [[Segment("", text) for text in texts[span]] for span in dataset.spans]
        alignments = align_hypotheses(dataset.conversations, hypotheses, self._error_rates)
        return [text for alignment in alignments for text in alignment.texts]
