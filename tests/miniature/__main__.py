"""python -m tests.miniature old|new DIR"""

import argparse
from pathlib import Path

from tests.miniature import create
from tests.miniature.layouts import LAYOUTS

parser = argparse.ArgumentParser("python -m tests.miniature", description="Makes a miniature.")
parser.add_argument("layout", choices=LAYOUTS)
parser.add_argument("folder", type=Path)
parser.add_argument("--wheel", type=Path, help="the official wheel, if it is already at hand")
arguments = parser.parse_args()
if arguments.folder.is_file() or any(arguments.folder.glob("*")):
    parser.error(f"{arguments.folder} is not an empty folder")

create(arguments.layout, arguments.folder, arguments.wheel)
print(f"{arguments.folder} is at {LAYOUTS[arguments.layout].tag}. It needs no variables set.")
