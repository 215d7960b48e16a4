"""Files that ship with the product: trained weights, the sample and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
PANORAMA_WEIGHTS = FOLDER / "panorama.safetensors"
INPAINTING_WEIGHTS = FOLDER / "inpainting.safetensors"
LIGHTING_WEIGHTS = FOLDER / "lighting.safetensors"
INFILLING_WEIGHTS = FOLDER / "infilling.safetensors"
FRAME_WEIGHTS = FOLDER / "frames.safetensors"
SAMPLE_PANORAMA = FOLDER / "sample" / "room.jpg"
SAMPLE_WALK = FOLDER / "sample" / "walk"
ICONS = FOLDER / "icons"
