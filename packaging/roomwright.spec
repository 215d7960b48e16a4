# The self-contained bundle, for PyInstaller: `make bundle`. Windows and macOS are untested.
import shutil
import subprocess
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules
from PySide6.QtGui import QImageReader
from PySide6.QtCore import QSize

from roomwright import resources
from roomwright.inference import backbone
from roomwright.inference.pretrained import FILES
from roomwright.inference.removal import selecting

HERE, WORK = Path(SPECPATH), Path(workpath)
MODELS = (backbone.NAME, selecting.SAM)
# Ours, and the parts of others' that are imported by name.
PACKAGES = (
    *(f"roomwright.{name}" for name in ("app", "inference", "scene", "widgets")),
    *(f"transformers.models.{name}" for name in ("auto", "sam2", "sam2_video")),
    "ifcopenshell.api",
)
MODULES = ("matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg", "ifcopenshell.express.rules.IFC4", "vispy.app.backends._pyside6")
LEFT_OUT = ("roomwright.training", "accelerate", "drjit", "embreex", "mitsuba", "pyoidn", "triton", "mypy", "pytest", "tkinter")

reader = QImageReader(str(resources.ICONS / "roomwright.svg"))
reader.setScaledSize(QSize(512, 512))
reader.read().save(icon := str(WORK / "roomwright.png"))

data = [(hf_hub_download(name, file), f"models/{name.split('/')[1]}") for name in MODELS for file in FILES]
data += collect_data_files("roomwright.scene", include_py_files=True, includes=["**/vrs_child.py"])
# transformers lists its models by reading its own source.
data += collect_data_files("transformers", include_py_files=True)
# IfcOpenShell would otherwise try to generate this file.
data += collect_data_files("ifcopenshell", include_py_files=True, includes=["express/express_parser.py"])
for package in ("roomwright.resources", "vispy", "ifcopenshell", "trimesh", "ezdxf", "kernels"):
    data += collect_data_files(package)

# IfcOpenShell looks for its schemas beside the link that PyInstaller makes to its library.
schemas = collect_dynamic_libs("ifcopenshell", destdir=".", search_patterns=["*parse_schema_*"])

analysis = Analysis(
    [str(HERE / "entry.py")],
    binaries=schemas,
    datas=data,
    hiddenimports=[*MODULES, *(module for package in PACKAGES for module in collect_submodules(package))],
    excludes=list(LEFT_OUT),
)
# A Python that brings its own libraries needs those, and not the system's older ones of the same name.
own = {path.name: str(path) for path in Path(sys.base_prefix, "lib").glob("lib*.so.*")}
analysis.binaries = [(name, own.get(name, path), kind) for name, path, kind in analysis.binaries]
# With a console, so that the same program serves as the command line.
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="roomwright", icon=icon, hide_console="hide-early")
folder = COLLECT(program, analysis.binaries, analysis.datas, name="roomwright")

result = Path(DISTPATH) / "roomwright"
licences = [sys.executable, "-m", "piplicenses", "--format=plain-vertical", "--with-license-file", "--no-license-path"]
(result / "LICENCES.txt").write_bytes((HERE / "licences.txt").read_bytes() + subprocess.check_output(licences))
shutil.copy(icon, result)
if sys.platform == "linux":
    shutil.copytree(HERE / "linux", result, dirs_exist_ok=True)
elif sys.platform == "win32":
    shutil.copytree(HERE / "windows", result, dirs_exist_ok=True)
else:
    kinds = [{"CFBundleTypeName": "Roomwright", "CFBundleTypeRole": "Editor", "CFBundleTypeExtensions": ["roomwright", "vrs"]}]
    BUNDLE(folder, name="Roomwright.app", icon=icon, info_plist={"CFBundleDocumentTypes": kinds, "LSBackgroundOnly": False})
