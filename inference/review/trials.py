"""Trying each lead, and ranking those that the evidence is the better for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from roomwright.inference.corrections import Add, Delete, Suggestion
from roomwright.inference.layout import fixes
from roomwright.inference.layout.evidence import Evidence, Line, backing
from roomwright.inference.layout.openings import as_aperture
from roomwright.inference.layout.search import outline_cost
from roomwright.inference.progress import Progress
from roomwright.inference.review.leads import Lead, evidence_leads
from roomwright.inference.review.views import View, disagreement, view_leads
from roomwright.scene import Layout, Opening, RoomwrightError, Wall
from roomwright.scene.layout import Entity
from roomwright.scene.rooms import chains, facing_walls

LEAST_GAIN = 0.25
WALL_PRICE = 1.25
OPENING_PRICE, OPENING_WORTH = 0.5, 4.0
WEAK_COST, BASELESS_COST, PLAIN_WALL = 0.12, 0.4, 0.25
VIEW_WORTH = 25.0
SAME_SPOT = 0.5


@dataclass(frozen=True, eq=False)
class Review:
    """Leads come from the `views` if there are any, and from the evidence if it `leads`."""

    evidence: Evidence
    views: list[View]
    leads: bool
    by_hand: frozenset[Entity]

    def suggestions(self, layout: Layout, progress: Progress) -> list[Suggestion]:
        """The best first. No two change the same entity or fill the same place."""
        leads = [*view_leads(self.views, layout), *(evidence_leads(self.evidence, layout) if self.leads else ())]
        leads, found = list(dict.fromkeys(leads)), []
        cost = self._cost_function(layout)
        for index, lead in enumerate(leads):
            progress(index / len(leads), "Trying corrections")
            trial = Suggestion(_title(lead, layout), layout, self._tried(lead, layout), 0.0)
            if trial.after != layout and not self._overrules(trial) and (gain := -cost(trial.after)) > LEAST_GAIN:
                found.append(Suggestion(trial.title, layout, trial.after, gain))
        kept: list[Suggestion] = []
        for suggestion in sorted(found, key=lambda each: -each.gain):
            if not any(
                suggestion.touched & other.touched or _coincide(suggestion.added, other.added) for other in kept
            ):
                kept.append(suggestion)
        return kept

    def _tried(self, lead: Lead, layout: Layout) -> Layout:
        if isinstance(lead.correction, Delete):
            return fixes.delete(layout, lead.correction.ids).layouts[0]
        if not isinstance(lead.correction, Add):
            return fixes.infill(self.evidence, layout, lead.correction.ids).layouts[0]
        try:
            return fixes.add(self.evidence, layout, lead.correction.kind, lead.pose).layouts[0]
        except RoomwrightError:  # the wall is too short to stand in front of
            return layout

    def _overrules(self, trial: Suggestion) -> bool:
        """Whether it changes what the user has set, or brings back what they deleted."""
        return any(trial.before[i] in self.by_hand for i in trial.touched) or _coincide(trial.added, self.by_hand)

    def _cost_function(self, layout: Layout) -> Callable[[Layout], float]:
        """What another layout costs beyond this one."""
        seen = disagreement(self.views, layout)

        def cost(other: Layout) -> float:
            ours, theirs = (set(chains(each)) for each in (layout, other))
            walls = sum(
                sign * outline_cost(self.evidence, chain.corners)
                for sign, own in ((1, theirs - ours), (-1, ours - theirs))
                for chain in own
            )
            # An opening that merely moves with its wall is no part of the verdict on that wall.
            openings = (
                0.0 if theirs != ours else self._openings_cost(other, layout) - self._openings_cost(layout, other)
            )
            pictures = VIEW_WORTH * (disagreement(self.views, other) - seen) / max(len(self.views), 1) ** 0.5
            return float(walls + WALL_PRICE * (theirs != ours) + openings + pictures)

        return cost

    def _openings_cost(self, layout: Layout, other: Layout) -> float:
        """Of those that only `layout` has."""
        total = 0.0
        for opening in (entity for entity in layout.changed_from(other) if isinstance(entity, Opening)):
            own = as_aperture(opening, wall := facing_walls(layout)[opening.wall0])
            (support,) = backing([own], [a for a in self.evidence.apertures(wall) if a.kind == own.kind], 2)
            # Only where the wall was seen well does the lack of an opening's traces count against it.
            misfit = self.evidence.misfit(Line.through(*wall.ends), np.linspace(own.start, own.end, 12)).mean()
            limit = BASELESS_COST if support < 0.02 and misfit < PLAIN_WALL else WEAK_COST
            total += min(OPENING_WORTH * (OPENING_PRICE - support), limit)
        return total


def _coincide(entities: Iterable[Entity], others: Iterable[Entity]) -> bool:
    """Whether an opening of each lies at the same spot."""
    spots = [[e.position for e in each if not isinstance(e, Wall)] for each in (entities, others)]
    return any(np.linalg.norm(np.subtract(one, other)) < SAME_SPOT for one in spots[0] for other in spots[1])


def _title(lead: Lead, layout: Layout) -> str:
    if isinstance(lead.correction, Add):
        return f"Add a {lead.correction.kind}"
    ids, verb = lead.correction.ids, "Delete" if isinstance(lead.correction, Delete) else "Fix"
    return f"{verb} {layout[ids[0]].kind}{'s' * (len(ids) > 1)} {', '.join(map(str, ids))}"
