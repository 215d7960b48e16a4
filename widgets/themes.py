"""The light and the dark look of the window. The views stay dark in both, so that pictures look the same."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

Role = QPalette.ColorRole
# The window, fields, words, and the words of what can't be used now.
COLOURS = {True: ("#2b2e33", "#212327", "#e6e8eb", "#7d828b"), False: ("#efefef", "#ffffff", "#1b1d20", "#9a9da3")}


def apply_theme(dark: bool) -> None:
    window, field, words, idle = map(QColor, COLOURS[dark])
    palette = QPalette(window.lighter(112) if dark else window, window)
    palette.setColor(Role.Base, field)
    palette.setColor(Role.Highlight, QColor("#0072b2"))
    palette.setColor(Role.HighlightedText, QColor("white"))
    for role in (Role.WindowText, Role.Text, Role.ButtonText, Role.PlaceholderText):
        palette.setColor(role, words)
        palette.setColor(QPalette.ColorGroup.Disabled, role, idle)
    if palette != QApplication.palette():
        QApplication.setStyle("Fusion")
        QApplication.setPalette(palette)
