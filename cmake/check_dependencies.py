"""Print those dependencies of a pyproject.toml that this Python lacks, or has too old."""

import re
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from packaging.requirements import Requirement  # GNU Radio itself depends on packaging


def is_met(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(version(requirement.name), prereleases=True)
    except PackageNotFoundError:
        return False


# Python 3.10 has no tomllib.
listed = Path(sys.argv[1]).read_text().partition("\ndependencies = [")[2].partition("\n]")[0]
print(*(text for text in re.findall(r'"(.+)"', listed) if not is_met(Requirement(text))))
