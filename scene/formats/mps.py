"""The output of Aria's Machine Perception Services: semi-dense points and the closed-loop trajectory."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats.companions import POINT_FILES
from roomwright.scene.layout import UP
from roomwright.scene.lenses import rotation_matrices
from roomwright.scene.levelling import turn_to_level
from roomwright.scene.scan import MAX_DEVIATION, MAX_POINTS, Scan, ScanOptions, Trajectory

TRAJECTORY_FILE = "closed_loop_trajectory.csv"
ASE_TRAJECTORY_FILE = "trajectory.csv"
POINT_COLUMNS = ("px_world", "py_world", "pz_world", "inv_dist_std", "dist_std")
POSE_COLUMNS = (
    "tracking_timestamp_us",
    *(f"t{axis}_world_device" for axis in "xyz"),
    *(f"q{axis}_world_device" for axis in "xyzw"),
)
GRAVITY_COLUMNS = tuple(f"gravity_{axis}_world" for axis in "xyz")
INVERSE_PER_DEVIATION = 0.1  # the limit of `inv_dist_std`, for each metre in that of `dist_std`


def read(points_files: list[Path], options: ScanOptions) -> Scan:
    """The recordings of one MPS job, together. Only the world frame with the most points is used."""
    rows_read, frames = 0, defaultdict(list)
    for file in points_files:
        for frame, rows in _batches(file, POINT_COLUMNS):
            rows_read += len(rows)
            confident = is_confident(rows[:, 3], rows[:, 4], options.max_deviation)
            frames[frame].append(rows[confident & np.isfinite(rows).all(axis=1)])
    sizes = Counter({frame: sum(map(len, parts)) for frame, parts in frames.items()})
    if not sizes.total():
        raise RoomwrightError(f"None of the {rows_read} points is confident enough to use.")
    frame = sizes.most_common(1)[0][0]
    rows = np.concatenate(frames[frame])
    notes = []
    if len(sizes) > 1:
        notes.append(f"{sizes.total() - len(rows)} points of other world frames (graph_uid) were left out.")
    points, walks = rows[:, :3].copy(), [walk for file in points_files if (walk := _walk_beside(file, frame))]
    trajectory = reduce(Trajectory.then, (walk for walk, _ in walks)) if walks else None
    if trajectory is None:
        notes.append(f"No {TRAJECTORY_FILE} in the points' world frame lies beside them, so there is no walk.")
    elif (up := walks[0][1])[2] < 1 - 1e-9:
        notes.append("Gravity does not point down z, so the recording was turned until it does.")
        points, trajectory = _turned(points, trajectory, turn_to_level(up))
    deviations = rows[:, 4].astype(np.float32)
    return Scan(points, deviations, trajectory, rows_read, notes=tuple(notes), frame=frame, options=options)


def is_confident(inverse_deviations: np.ndarray, deviations: np.ndarray, limit: float = MAX_DEVIATION) -> np.ndarray:
    return (inverse_deviations <= INVERSE_PER_DEVIATION * limit) & (deviations <= limit)


def _turned(points: np.ndarray, walk: Trajectory, turn: np.ndarray) -> tuple[np.ndarray, Trajectory]:
    from scipy.spatial.transform import Rotation

    quaternions = Rotation.from_matrix(turn @ rotation_matrices(walk.quaternions)).as_quat()
    return points @ turn.T, Trajectory(walk.times, walk.positions @ turn.T, quaternions)


def _walk_beside(points_file: Path, frame: str) -> tuple[Trajectory, np.ndarray] | None:
    walks = (read_walk(points_file.with_name(name), frame) for name in (TRAJECTORY_FILE, ASE_TRAJECTORY_FILE))
    return next(filter(None, walks), None)


def read_walk(path: Path, frame: str) -> tuple[Trajectory, np.ndarray] | None:
    """The poses in one world frame, and which way is up. None if there are none."""
    batches = _batches(path, POSE_COLUMNS, GRAVITY_COLUMNS) if path.exists() else iter(())
    if not (parts := [rows for name, rows in batches if name == frame]):
        return None
    rows = np.concatenate(parts)
    rows, gravity = rows[np.argsort(rows[:, 0], kind="stable"), :8], rows[0, 8:]
    if not (np.isfinite(rows).all() and rows[:, 4:].any(axis=1).all()):
        raise RoomwrightError(f"{path.name} has a pose with a missing value.")
    up = -gravity / np.linalg.norm(gravity) if np.linalg.norm(gravity) > 0 else UP
    return Trajectory(rows[:, 0].astype(np.int64), rows[:, 1:4], rows[:, 4:]), up


def _batches(path: Path, needed: tuple[str, ...], optional: tuple[str, ...] = ()) -> Iterator[tuple[str, np.ndarray]]:
    """Blocks of rows (n, columns), each with its world frame. Streams, so that dropped points take no memory."""
    columns, count = needed + optional, 0
    types = dict.fromkeys(columns, pa.float64()) | {"graph_uid": pa.dictionary(pa.int32(), pa.string())}
    options = csv.ConvertOptions(column_types=types, include_columns=list(types), include_missing_columns=True)
    try:
        for batch in csv.open_csv(path, convert_options=options):
            if not count and any(0 < batch.num_rows == batch[name].null_count for name in (*needed, "graph_uid")):
                raise RoomwrightError(
                    f"{path.name} lacks one of the comma-separated columns {', '.join(needed)}, graph_uid."
                )
            if (count := count + batch.num_rows) > MAX_POINTS:
                raise RoomwrightError(f"{path.name} has more than the limit of {MAX_POINTS:,} rows.")
            rows = np.column_stack([batch[name].to_numpy(zero_copy_only=False) for name in columns])
            frames = batch["graph_uid"]
            for index, frame in enumerate(frames.dictionary.to_pylist()):
                own = rows[frames.indices.to_numpy() == index]
                if frame or not np.isnan(own).all():  # a spreadsheet's empty rows
                    yield frame.strip(), own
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
