"""Files of bare samples, described only by their names."""

from collections.abc import Iterator

from dycocl.captures import names
from dycocl.captures.layout import Container, Facts, Layout, Run
from dycocl.captures.signatures import require_bare_samples
from dycocl.captures.source import ENDLESS, Reader, Source


def read_layout(source: Source) -> Layout:
    require_bare_samples(source.head())
    return Layout(Container.RAW, source, _walk, Facts(), names.by_any_rule(source.name))


def _walk(reader: Reader, frame_bytes: int) -> Iterator[Run]:
    yield Run(0, reader.source.size or ENDLESS, Facts())
