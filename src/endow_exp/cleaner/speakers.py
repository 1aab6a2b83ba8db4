"""The oracle repair of speaker attribution."""

from dataclasses import dataclass

from endow_exp.core.component import Component


@dataclass
class SpeakerCleaner(Component):
    """The task reads the system's unchanged words in the reference's turns, with the reference's speaker labels."""
