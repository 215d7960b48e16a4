"""Trying a small kernel at every place in one image, again and again, on the chosen device."""

from typing import Any

import cv2
import numpy as np

from roomwright.inference.devices import choose_device


class Correlator:
    """The image is transformed once, and the channels are added up before the one inverse transform."""

    def __init__(self, image: np.ndarray, device: str | None) -> None:
        import torch

        self._torch, self._device, self._shape = torch, choose_device(device), image.shape[:2]
        self._padded = [cv2.getOptimalDFTSize(side) for side in self._shape]
        self._spectra = self._spectra_of(image)

    def _spectra_of(self, image: np.ndarray) -> Any:
        fft, channels = self._torch.fft, np.ascontiguousarray(image.transpose(2, 0, 1), np.float32)
        # Rows first, since a kernel has few.
        rows = fft.rfft(self._torch.from_numpy(channels).to(self._device), self._padded[1])
        return fft.fft(rows.mT, self._padded[0])

    def __call__(self, kernel: np.ndarray) -> np.ndarray:
        """At each place where the kernel fits. One of fewer channels than the image meets its first ones."""
        total = (self._spectra[: kernel.shape[2]] * self._spectra_of(kernel[::-1, ::-1])).sum(dim=0)
        whole = self._torch.fft.irfft2(total.mT, self._padded)
        return whole[kernel.shape[0] - 1 : self._shape[0], kernel.shape[1] - 1 : self._shape[1]].cpu().numpy()
