"""The noise stage: clips at each noise level, rendered only when their audio is needed."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.cache.codecs import Codec
from endow_exp.core.audio import Audio
from endow_exp.core.hashing import compute_digest
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import BatchFunctions, Stage
from endow_exp.inference.device import count_cpu_cores
from endow_exp.noise.base import ClipSeed, Noise, NoiseAsset, NoiseLevel
from endow_exp.pipeline.audio_sources import AudioSource, Clip
from endow_exp.pipeline.dry_run import PLACEHOLDER_AUDIO


class AugmentationInput(NamedTuple):
    """The inputs that render one degraded clip, on any machine."""

    audio: Audio
    level: float | str | None
    seed: ClipSeed
    assets: list[Audio]

    def render(self, noise: Noise) -> Audio:
        if self.level is None:
            return self.audio.resample(SAMPLING_RATE)
        return noise.degrade(self.audio, self.level, self.seed, self.assets).resample(SAMPLING_RATE)


@dataclass(frozen=True, slots=True)
class DegradedClip:
    """A clip at a noise level. Its audio is never cached, and is rendered from the seed on demand."""

    clip: Clip
    level: float | str | None
    """None for the dry level."""
    source: DegradedAudioSource = field(compare=False, repr=False)

    @property
    def key(self) -> object:
        # Dry clips with the same content are one clip. Noisy clips each have their own seed.
        if self.level is None:
            return self.clip.content_digest
        return self.clip.content_digest, self.source.noise_digest, self.level, self.clip.seed

    def load_audio(self) -> Audio:
        (inputs,) = self.source.load_inputs([self])
        return inputs.render(self.source.noise)


class DegradedAudioSource:
    """Applies a noise component to the clips of an audio source."""

    def __init__(self, audio_source: AudioSource, noise: Noise, executor: Executor) -> None:
        self.audio_source = audio_source
        self.noise = noise
        self._executor = executor

    @cached_property
    def noise_digest(self) -> str:
        return compute_digest(self.noise.cache_identity)

    def get_clips(self, utterance_index: int, level: NoiseLevel | None) -> list[DegradedClip]:
        """Return the clips of one utterance at `level`, or at the dry level for None."""
        level_value = level.value if level else None
        return [DegradedClip(clip, level_value, self) for clip in self.audio_source.clips_by_utterance[utterance_index]]

    def prepare_clips(self, clips: Sequence[DegradedClip]) -> None:
        """Run the TTS stage, and generate the noise assets, that `clips` need."""
        self.audio_source.prepare_clips([degraded.clip for degraded in clips])
        self._executor.populate_cache(_NoiseAssetStage(), (asset for clip in clips for asset in self._get_assets(clip)))

    def load_inputs(self, clips: Sequence[DegradedClip]) -> list[AugmentationInput]:
        clean_audio = self.audio_source.load_audio([degraded.clip for degraded in clips])
        assets_by_clip = [self._get_assets(clip) for clip in clips]
        asset_audio = dict(self._executor.imap(_NoiseAssetStage(), (a for assets in assets_by_clip for a in assets)))
        return [
            AugmentationInput(audio, degraded.level, degraded.clip.seed, [asset_audio[asset] for asset in assets])
            for degraded, audio, assets in zip(clips, clean_audio, assets_by_clip, strict=True)
        ]

    def _get_assets(self, degraded: DegradedClip) -> list[NoiseAsset]:
        return [] if degraded.level is None else self.noise.get_required_assets(degraded.clip.seed)


class _NoiseAssetStage(Stage[NoiseAsset, Audio]):
    name = "noise"
    identity = 1
    codec = Codec(lambda audio: audio.encode("WAV", "FLOAT"), Audio.decode)
    batch_size = 8
    requires_lock = True
    is_distributable = True
    can_use_gpu = False

    def get_batch_functions(self) -> BatchFunctions[Audio]:
        return BatchFunctions(_generate_assets)

    def get_key(self, item: NoiseAsset) -> object:
        return item.get_cache_key()

    def estimate_results(self, items: Sequence[NoiseAsset]) -> Iterable[Audio]:
        return [PLACEHOLDER_AUDIO] * len(items)


def _generate_assets(assets: Sequence[NoiseAsset]) -> list[Audio]:
    with ThreadPoolExecutor(count_cpu_cores()) as thread_pool:  # rir-generator releases the GIL
        return list(thread_pool.map(lambda asset: asset.generate_audio(), assets))
