"""Print the folder for Python packages under a prefix, relative to it.

Usage: python_dir.py PREFIX
"""

import site
import sys
from pathlib import Path

prefix = Path(sys.argv[1])
# One that this Python searches already, such as Debian's dist-packages, or else the usual one.
searched = [
    folder.relative_to(prefix)
    for folder in map(Path, site.getsitepackages())
    if folder.is_dir() and folder.is_relative_to(prefix / "lib")
]
print(searched[0] if searched else "lib/python{}.{}/site-packages".format(*sys.version_info))
