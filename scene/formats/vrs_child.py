"""Decodes a VRS for `vrs.py`, in a process of its own. It runs on Python 3.10 to 3.12, without Roomwright.

It answers with a line of JSON: first about the file, then for each index that it is sent, followed by the pixels.
"""

import json
import os
import sys
from typing import Any


def described(provider: Any, stream: Any) -> dict[str, Any]:
    from projectaria_tools.core.sensor_data import TimeDomain

    label = provider.get_label_from_stream_id(stream)
    camera = provider.get_device_calibration().get_camera_calib(label)
    values, placed = camera.get_projection_params().tolist(), camera.get_transform_device_camera()
    w, x, y, z, *offset = placed.to_quat_and_translation().ravel().tolist()
    lens = {
        "size": camera.get_image_size().tolist(),
        "focal_length": values[0],
        "centre": values[1:3],
        "valid_radius": camera.get_valid_radius() or 1e6,
        "radial": values[3:9],
        "tangential": values[9:11],
        "prism": values[11:15],
        "quaternion": [x, y, z, w],
        "offset": offset,
    }
    times = [int(time) // 1000 for time in provider.get_timestamps_ns(stream, TimeDomain.DEVICE_TIME)]
    return {"lens": lens, "times": times, "sideways": "Gen2" not in str(provider.get_device_version())}


def serve(path: str) -> None:
    # The library prints on standard output, so the answers take a copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def answer(facts: dict[str, Any], pixels: bytes = b"") -> None:
        answers.write(json.dumps(facts).encode() + b"\n" + pixels)
        answers.flush()

    from projectaria_tools.core import data_provider

    provider = data_provider.create_vrs_data_provider(path)
    streams = map(provider.get_stream_id_from_label, ("camera-rgb", "camera-slam-left", "slam-front-left"))
    stream = next((each for each in streams if each is not None and provider.get_num_data(each)), None)
    answer({"times": []} if stream is None else described(provider, stream))
    for line in sys.stdin:
        image = provider.get_image_data_by_index(stream, int(line))[0]
        pixels = image.to_numpy_array() if image.is_valid() else None
        answer({}) if pixels is None else answer({"shape": pixels.shape}, pixels.tobytes())


if __name__ == "__main__":
    serve(sys.argv[1])
