"""Loss curves, as a picture."""

from pathlib import Path

from matplotlib.figure import Figure


def draw_curves(history: list[dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    totals, terms = figure.subplots(1, 2)
    steps = [row["step"] for row in history]
    for name in list(history[0])[1:]:
        axes = totals if name in ("training", "validation") else terms
        axes.plot(steps, [row[name] for row in history], marker=".", label=name)
    for axes, title in ((totals, "Loss"), (terms, "Its terms, on unseen seeds")):
        axes.set(title=title, xlabel="step")
        axes.legend()
    figure.savefig(path, dpi=90)
