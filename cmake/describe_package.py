"""Write the metadata that pip would install, which holds the version and the dependencies.

Usage: describe_package.py PYPROJECT DIST_INFO_FOLDER
"""

import re
import sys
from pathlib import Path

project, folder = map(Path, sys.argv[1:])
text = project.read_text()  # Python 3.10 has no tomllib
(version,) = re.findall(r'^version = "(.+)"', text, re.MULTILINE)
listed = text.partition("\ndependencies = [")[2].partition("\n]")[0]
fields = ["Metadata-Version: 2.1", "Name: gr-dycocl", f"Version: {version}"]
fields += [f"Requires-Dist: {each}" for each in re.findall(r'"(.+?)"', listed)]
folder.mkdir(exist_ok=True)
(folder / "METADATA").write_text("\n".join(fields) + "\n")
(folder / "INSTALLER").write_text("cmake\n")
