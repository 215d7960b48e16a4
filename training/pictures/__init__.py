"""The panoramas that networks learn from: our renders, unlabelled photographs, and Structured3D."""

from hashlib import sha1
from pathlib import Path

from roomwright.scene import Panorama, RoomwrightError, load
from roomwright.scene.formats import IMAGE_SUFFIXES, naming
from roomwright.training.cache import ensure_folder
from roomwright.training.generate import FIRST_UNSEEN_SEED, generate_panorama, room_folder
from roomwright.training.pictures.labelled import WIDTH
from roomwright.training.pictures.structured3d import structured3d_room, structured3d_views
from roomwright.training.pictures.teaching import model_labelled
from roomwright.training.settings import Folders, PictureSettings
from roomwright.training.task import Task


class PictureTask(Task):
    """A render's number is its seed. Pictures from files count down from -1. `teacher` labels the photographs."""

    def __init__(self, settings: PictureSettings, folders: Folders, teacher: Path) -> None:
        self._folders, self._teacher, self._samples = folders, teacher, settings.samples
        self._photographs = _photographs_in(folders.photographs) if folders.photographs else []
        self._files = self._photographs + (structured3d_views(folders.structured3d) if folders.structured3d else [])
        # Named by what each is made from, so that a cache never answers for another photograph or another teacher.
        self._names = [_fingerprint(path, teacher) for path in self._files]
        others = [*range(settings.rooms), *(~index for index in range(len(self._photographs), len(self._files)))]
        odds = settings.photograph_share / max(1 - settings.photograph_share, 0.01)
        repeats = max(round(odds * len(others) / max(len(self._photographs), 1)), 1)
        self.training = others + [~index for index in range(len(self._photographs))] * repeats
        self.validation = list(range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + settings.validation_rooms))

    def folder(self, number: int) -> Path:
        if number >= 0:
            return room_folder(self._folders.cache / "panoramas", number)
        return self._folders.cache / "labelled" / self._names[~number]

    def is_prepared(self, number: int) -> bool:
        return self.folder(number).exists()

    def prepare(self, number: int) -> None:
        if number >= 0:
            generate_panorama(self.folder(number).parent, number, self._folders.textures, WIDTH, self._samples, ".jpg")
        elif ~number < len(self._photographs):
            panorama = load(self._files[~number])
            assert isinstance(panorama, Panorama)
            ensure_folder(self.folder(number), model_labelled(panorama, self._teacher).write)
        else:
            ensure_folder(self.folder(number), structured3d_room(self._files[~number]).write)


def _fingerprint(*paths: Path) -> str:
    return sha1(repr([(path.resolve(), path.stat().st_mtime) for path in paths]).encode()).hexdigest()


def _photographs_in(folder: Path) -> list[Path]:
    with naming(folder):
        if not (paths := sorted(path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES)):
            raise RoomwrightError("The folder holds no images.")
    return paths
