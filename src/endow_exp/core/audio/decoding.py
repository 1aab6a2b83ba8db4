"""Decoding of audio files through FFmpeg, with sample-accurate random access.

Headers and timestamps are unreliable (variable-bitrate MP3, files written to a pipe), so each file is decoded once to
build an `AudioIndex`. A later read seeks to an indexed packet and counts samples from there.
"""

import logging
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from endow_exp.core.errors import EndowError

logger = logging.getLogger(__name__)

type Block = NDArray[np.float32]
"""An array of shape (samples, channels)."""

_SEEK_POINT_SECONDS = 1
_BYTE_SEEK_FORMATS = ("aac", "ac3", "amr", "g722", "gsm", "mp3", "wav")
"""These store no timestamps, so FFmpeg's seek by time is approximate or parses the file from its start."""
_CANCELLATION_RATIO = 0.5
"""Channels cancel if their sum has less than this fraction of their total energy. Independent channels have 1."""


class SeekPoint(NamedTuple):
    sample_offset: int
    byte_offset: int
    timestamp: int


class AudioIndex(NamedTuple):
    sampling_rate: int
    sample_count: int
    inverted_channels: list[int]
    seek_points: list[SeekPoint]


def build_index(path: Path) -> AudioIndex:
    """Decode the whole file in constant memory."""
    sample_count = next_offset = 0
    seek_points = []
    stream_format = None
    channel_products: Any = 0.0
    with _open_stream(path) as stream:
        for packet, frames in _decode_packets(stream):
            if sample_count >= next_offset and frames and packet.pos is not None and packet.pts is not None:
                seek_points.append(SeekPoint(sample_count, packet.pos, packet.pts))
                next_offset = sample_count + _SEEK_POINT_SECONDS * frames[0].sample_rate
            for frame in frames:
                block = _convert_frame(frame)
                stream_format = stream_format or (frame.sample_rate, block.shape[1])
                if (frame.sample_rate, block.shape[1]) != stream_format:
                    raise _make_read_error(path, "its sampling rate or channel count changes midway")
                if not np.isfinite(block).all():
                    raise _make_read_error(path, "it has NaN or infinite samples")
                if block.shape[1] > 1:
                    centered = block - block.mean(axis=0, dtype=np.float64)
                    channel_products += centered.T @ centered
                sample_count += len(block)
    if stream_format is None:
        raise EndowError(f"{path} has no audio samples; export it again")
    return AudioIndex(stream_format[0], sample_count, _find_inverted_channels(channel_products), seek_points)


def count_channels(path: Path) -> int:
    with _open_stream(path) as stream:
        return int(stream.codec_context.layout.nb_channels)


def decode_range(
    path: Path, index: AudioIndex, start_sample: int, end_sample: int, channel: int | None = None
) -> NDArray[np.float32]:
    """Return `channel`, or else the mean of all, from `start_sample` up to `end_sample`. Inverted ones are restored."""
    samples = np.empty(end_sample - start_sample, dtype=np.float32)
    filled_count = 0
    for offset, block in _decode_blocks(path, index, start_sample):
        block = block[max(0, start_sample - offset) : end_sample - offset]
        block[:, index.inverted_channels] *= -1
        samples[filled_count : filled_count + len(block)] = block.mean(axis=1) if channel is None else block[:, channel]
        filled_count += len(block)
        if filled_count == len(samples):
            return samples
    raise _make_read_error(path, f"it ends before sample {end_sample}")


def _decode_blocks(path: Path, index: AudioIndex, start_sample: int) -> Iterator[tuple[int, Block]]:
    """Yield blocks with their sample offsets, from `start_sample` or earlier."""
    point_index = bisect_right(index.seek_points, start_sample, key=lambda point: point.sample_offset) - 1
    if point_index >= 2:
        # A decoder needs the preceding packets to rebuild its state, so decoding starts one seek point earlier.
        preroll, target = index.seek_points[point_index - 1], index.seek_points[point_index]
        with _open_stream(path) as stream:
            frames = _seek_to_packet(stream, preroll, target)
            if frames is not None:
                yield from _add_sample_offsets(frames, target.sample_offset)
                return
    with _open_stream(path) as stream:
        yield from _add_sample_offsets(_chain_frames([], _decode_packets(stream)), 0)


def _seek_to_packet(stream: Any, preroll: SeekPoint, target: SeekPoint) -> Iterator[Any] | None:
    """Return the frames from `target` on, or None if the container cannot seek to that packet."""
    import av

    seeks_by_byte = stream.container.format.name in _BYTE_SEEK_FORMATS
    try:
        if seeks_by_byte:
            stream.container.seek(preroll.byte_offset, unsupported_byte_offset=True)
        else:
            stream.container.seek(preroll.timestamp, stream=stream)
    except av.FFmpegError as error:
        logger.debug("Seek failed in %s, so it is decoded from the start: %s", stream.container.name, error)
        return None
    packets = _decode_packets(stream)
    for packet, frames in packets:
        if packet.pos == target.byte_offset and (seeks_by_byte or packet.pts == target.timestamp):
            return _chain_frames(frames, packets)
        if packet.pos is not None and packet.pos > target.byte_offset:
            break
    return None


def _chain_frames(first_frames: list[Any], packets: Iterator[tuple[Any, list[Any]]]) -> Iterator[Any]:
    yield from first_frames
    for _, frames in packets:
        yield from frames


def _add_sample_offsets(frames: Iterator[Any], offset: int) -> Iterator[tuple[int, Block]]:
    for frame in frames:
        yield offset, _convert_frame(frame)
        offset += frame.samples


@contextmanager
def _open_stream(path: Path) -> Iterator[Any]:
    import av

    try:
        # The whitelist stops a playlist from opening URLs.
        options = {"protocol_whitelist": "file"}
        with av.open(str(path.absolute()), container_options=options) as container:
            if not container.streams.audio:
                raise _make_read_error(path, "it has no audio stream")
            stream = container.streams.audio[0]
            if stream.codec_context is None:
                raise _make_read_error(path, "FFmpeg has no decoder for its codec")
            stream.codec_context.thread_count = 1  # so that a packet's frames are returned with that packet
            yield stream
    except av.FFmpegError as error:
        raise _make_read_error(path, error.strerror or str(error)) from error


def _decode_packets(stream: Any) -> Iterator[tuple[Any, list[Any]]]:
    import av

    for packet in stream.container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError as error:
            # An MP3 stream may hold tags between its frames. In other formats this means lost audio.
            if stream.container.format.name != "mp3":
                raise
            logger.debug("Skipped an MP3 packet in %s: %s", stream.container.name, error)
            frames = []
        yield packet, frames


def _convert_frame(frame: Any) -> Block:
    """Return the samples of `frame`, with integers scaled to [-1, 1)."""
    array = frame.to_ndarray()
    array = array.T if frame.format.is_planar else array.reshape(frame.samples, -1)
    block: Block = array.astype(np.float32, order="C")
    if array.dtype.kind == "u":
        block -= 128
    if array.dtype.kind != "f":
        block /= 2 ** (8 * array.dtype.itemsize - 1)
    return block


def _find_inverted_channels(channel_products: Any) -> list[int]:
    """If the channels cancel, return those whose polarity is opposite to that of the loudest one."""
    products = np.atleast_2d(channel_products)
    if products.sum() >= _CANCELLATION_RATIO * products.trace():
        return []
    loudest_channel = products.diagonal().argmax()
    return [int(channel) for channel in np.flatnonzero(products[loudest_channel] < 0)]


def _make_read_error(path: Path, reason: str) -> EndowError:
    return EndowError(f"cannot read {path} ({reason}); export it again, for example as WAV or FLAC")
