"""The output of Aria's Machine Perception Services: semi-dense points and the closed-loop trajectory."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.scan import Scan, Trajectory

POINT_FILES = ("semidense_points.csv.gz", "global_points.csv.gz", "semidense_points.csv", "global_points.csv")
TRAJECTORY_FILE = "closed_loop_trajectory.csv"
ASE_TRAJECTORY_FILE = "trajectory.csv"
SUBFOLDERS = ("", "slam/", "trajectory/", "*/slam/")
POINT_COLUMNS = ("px_world", "py_world", "pz_world", "inv_dist_std", "dist_std")
POSE_COLUMNS = (
    "tracking_timestamp_us",
    *(f"t{axis}_world_device" for axis in "xyz"),
    *(f"q{axis}_world_device" for axis in "xyzw"),
)
MAX_INVERSE_DEVIATION = 0.005
MAX_DEVIATION = 0.05
MAX_ROWS = 100_000_000


def read(path: Path) -> Scan:
    """`path` is an MPS folder, or the points file in one."""
    points_file = _find_points(path) if path.is_dir() else path
    rows_read, frames = 0, defaultdict(list)
    for frame, rows in _batches(points_file, POINT_COLUMNS):
        rows_read += len(rows)
        confident = is_confident(rows[:, 3], rows[:, 4])
        frames[frame].append(rows[confident & np.isfinite(rows).all(axis=1)])
    sizes = Counter({frame: sum(map(len, parts)) for frame, parts in frames.items()})
    if not sizes.total():
        raise RoomwrightError(f"None of the {rows_read} points is confident enough to use.")
    frame = sizes.most_common(1)[0][0]
    rows = np.concatenate(frames[frame])
    notes = []
    if len(sizes) > 1:
        notes.append(f"{sizes.total() - len(rows)} points of other world frames (graph_uid) were left out.")
    walks = (_read_trajectory(points_file.with_name(name), frame) for name in (TRAJECTORY_FILE, ASE_TRAJECTORY_FILE))
    trajectory = next(filter(None, walks), None)
    if trajectory is None:
        notes.append(f"No {TRAJECTORY_FILE} in the points' world frame lies beside them, so there is no walk.")
    return Scan(rows[:, :3].copy(), rows[:, 4].astype(np.float32), trajectory, rows_read, path, tuple(notes))


def _find_points(folder: Path) -> Path:
    for subfolder in SUBFOLDERS:
        for name in POINT_FILES:
            found = sorted(folder.glob(subfolder + name))
            if len(found) > 1:
                names = ", ".join(str(path.parent.parent.name) for path in found[:4])
                raise RoomwrightError(f"The folder holds {len(found)} recordings ({names}). Open one of them.")
            if found:
                return found[0]
    raise RoomwrightError(f"This is not an Aria MPS folder: it holds no {POINT_FILES[0]}.")


def is_confident(inverse_deviations: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    return (inverse_deviations <= MAX_INVERSE_DEVIATION) & (deviations <= MAX_DEVIATION)


def _read_trajectory(path: Path, frame: str) -> Trajectory | None:
    parts = [rows for name, rows in _batches(path, POSE_COLUMNS) if name == frame] if path.exists() else []
    if not parts:
        return None
    rows = np.concatenate(parts)
    if not np.isfinite(rows).all():
        raise RoomwrightError(f"{path.name} has a pose with a missing value.")
    return Trajectory(rows[:, 0].astype(np.int64), rows[:, 1:4], rows[:, 4:])


def _batches(path: Path, columns: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray]]:
    """Blocks of rows (n, columns), each with its world frame. Streams, so that dropped points take no memory."""
    types = dict.fromkeys(columns, pa.float64()) | {"graph_uid": pa.dictionary(pa.int32(), pa.string())}
    options = csv.ConvertOptions(column_types=types, include_columns=list(types))
    count = 0
    try:
        for batch in csv.open_csv(path, convert_options=options):
            if (count := count + batch.num_rows) > MAX_ROWS:
                raise RoomwrightError(f"{path.name} has more than the limit of {MAX_ROWS:,} rows.")
            rows = np.column_stack([batch[name].to_numpy(zero_copy_only=False) for name in columns])
            frames = batch["graph_uid"]
            for index, frame in enumerate(frames.dictionary.to_pylist()):
                own = rows[frames.indices.to_numpy() == index]
                if frame or not np.isnan(own).all():  # a spreadsheet's empty rows
                    yield frame.strip(), own
    except pa.ArrowKeyError as error:
        raise RoomwrightError(f"{path.name} lacks one of the comma-separated columns {', '.join(types)}.") from error
    except (pa.ArrowException, OSError) as error:
        raise RoomwrightError(f"{path.name} is damaged or cut short: {str(error)[:160]!r}") from error


def write(folder: Path, points: np.ndarray, deviations: np.ndarray, walk: Trajectory, frame: str) -> None:
    """`deviations` is (n, 2): of the inverse distance, and of the distance."""
    folder.mkdir(parents=True, exist_ok=True)
    values = (*points.round(4).T, *deviations.round(5).T)
    table = {"uid": np.arange(len(points)), "graph_uid": [frame] * len(points)}
    _write_table(folder / POINT_FILES[0], table | dict(zip(POINT_COLUMNS, values, strict=True)))
    write_trajectory(folder / TRAJECTORY_FILE, walk, frame)


def write_trajectory(path: Path, walk: Trajectory, frame: str) -> None:
    count = len(walk.times)
    poses = dict(zip(POSE_COLUMNS[1:], (*walk.positions.round(6).T, *walk.quaternions.round(6).T), strict=True))
    rates = [f"{rate}_{axis}_device" for rate in ("device_linear_velocity", "angular_velocity") for axis in "xyz"]
    constants = dict.fromkeys([*rates, "gravity_x_world", "gravity_y_world"], 0.0)
    constants |= {"gravity_z_world": -9.81, "quality_score": 1.0}
    table = {"graph_uid": [frame] * count, POSE_COLUMNS[0]: walk.times, "utc_timestamp_ns": np.full(count, -1)}
    _write_table(path, table | poses | {k: np.full(count, v) for k, v in constants.items()})


def _write_table(path: Path, columns: dict[str, object]) -> None:
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns), sink, csv.WriteOptions(include_header=False, quoting_style="none"))
    text = ",".join(columns).encode() + b"\n" + sink.getvalue().to_pybytes()
    path.write_bytes(gzip.compress(text, 6, mtime=0) if path.suffix == ".gz" else text)
