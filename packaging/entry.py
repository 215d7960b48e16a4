"""Where the bundle starts."""

import multiprocessing
import os
import sys
from pathlib import Path

from roomwright.app.cli import main

multiprocessing.freeze_support()
os.environ.setdefault("ROOMWRIGHT_MODELS", str(Path(sys._MEIPASS) / "models"))
if sys.platform == "linux":  # or the reader of VRS files, another Python, would load the bundle's libraries
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
raise SystemExit(main())
