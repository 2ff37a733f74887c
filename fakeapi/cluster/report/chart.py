"""Draws the steps of a rollout: a row a step, a mark a pod, between the floor and the ceiling."""

from collections.abc import Sequence
from itertools import accumulate, count, pairwise

from fakeapi.meta import times
from fakeapi.meta.objects import Obj

from .milestones import Caption
from .replay import Step, Story
from .rollout import Rollout, label_of, limits_of
from .text import Line, Span, counted, wrapped

OLD_READY, OLD_STARTING, NEW_READY, NEW_STARTING = ("■", "old"), ("□", "old"), ("●", "new"), ("○", "new")
TERMINATING = ("~", "faint")
_LEGEND = {
    OLD_READY: "old ready",
    OLD_STARTING: "old not ready",
    NEW_READY: "new ready",
    NEW_STARTING: "new starting",
    TERMINATING: "terminating",
}
_NOTE_WIDTH, _FEWEST_ROWS, _FEWEST_CELLS = 28, 8, 10


def draw(rollout: Rollout, story: Story, width: int, height: int) -> list[Line]:
    steps = story.steps
    has_floor = steps[0].old.active > 0 and steps[0].limits.floor > 0
    head = [
        *wrapped(
            [], f"{label_of(rollout.owner)}, revision {rollout.revision}: {_images(rollout, story)}", "title", width
        ),
        *wrapped([], _promise(rollout.owner, has_floor), "", width),
        [],
    ]
    role = "trouble" if story.verdict.trouble else "good"
    first, *rest = wrapped([], f"{story.verdict.text}: {story.detail}", "", width)
    foot = [[], [(story.verdict.text, role), (first[0][0].removeprefix(story.verdict.text), "")], *rest]
    if steps[0].old.active and story.is_whole:
        fewest, most = min(map(_ready, steps)), max(map(_active, steps))
        foot += wrapped([], f"Fewest pods ready: {fewest}. Most pods at once: {most}.", "", width)
    shown = _folded(steps, max(_FEWEST_ROWS, height - len(head) - len(foot) - 5))
    return [*head, *_table(shown, has_floor, width), *foot]


def _images(rollout: Rollout, story: Story) -> str:
    def images(workload: Obj | None) -> list[str]:
        return (
            [each.get("image", "") for each in workload["spec"]["template"]["spec"]["containers"]] if workload else []
        )

    def short(these: list[str], others: list[str]) -> str:
        """Only those that differ, and a digest by its start."""
        parts = (image.partition("@sha256:") for image in these if image not in others)
        return ", ".join(name + (mark + digest[:7]) for name, mark, digest in parts)

    old, new = images(story.former), images(rollout.owner)
    if short(old, new) and short(new, old):
        return f"{short(old, new)} → {short(new, old)}"
    return short(new, [])


def _promise(owner: Obj, has_floor: bool) -> str:
    limits, wait = limits_of(owner), owner["spec"].get("minReadySeconds")
    floor = f"min {limits.floor} available, " if has_floor else ""
    text = f"{owner['spec']['strategy']['type']} to {counted(limits.replicas, 'replica')}: {floor}"
    text += f"max {counted(limits.ceiling, 'pod')}"
    return text + (f". A pod is available once ready for {wait}s." if wait else "")


def _ready(step: Step) -> int:
    return step.old.ready + step.new.ready


def _active(step: Step) -> int:
    return step.old.active + step.new.active


def _terminating(step: Step) -> int:
    return step.old.terminating + step.new.terminating


def _folded(steps: Sequence[Step], room: int) -> list[Step]:
    """Keeps the ends, the milestones and the extremes, and of the other steps an even sample."""
    if len(steps) > room:  # the next row shows as well that pods have gone
        steps = [step for step in steps if step.verb != "gone" or step is steps[-1]]
    if len(steps) <= room:
        return list(steps)
    places = range(len(steps))
    kept = {
        0,
        places[-1],
        min(places, key=lambda at: _ready(steps[at])),
        max(places, key=lambda at: _active(steps[at])),
    }
    kept |= {at for at in places if not steps[at].verb}
    others = [at for at in places if at not in kept]
    spare = max(0, room - len(kept))
    kept |= {others[(2 * turn + 1) * len(others) // (2 * spare)] for turn in range(spare)}
    shown = [steps[0]]
    for before, at in pairwise(sorted(kept)):
        step = steps[at]
        if (skipped := at - before - 1) and step.verb:
            step = step._replace(note=Caption(f"… {counted(skipped + 1, 'step')} later"))
        shown.append(step)
    return shown


class _Scale:
    """How pods become marks, so that the longest bar fits."""

    def __init__(self, steps: Sequence[Step], room: int) -> None:
        widest = max(1, *(max(_active(step), step.limits.ceiling) for step in steps))
        leaving = max(map(_terminating, steps))
        least = (widest + leaving) / max(_FEWEST_CELLS, room - 4)
        round_sizes = (int(size * 10**power) for power in count() for size in (1, 2, 2.5, 5))
        self.pods_per_mark = next(size for size in round_sizes if size >= least)
        self.gap = " " if 2 * (widest + leaving) + 4 <= room else ""
        self._cells = self.marks(widest)

    def marks(self, pods: int) -> int:
        return -(-pods // self.pods_per_mark)

    def bar(self, step: Step, has_floor: bool) -> Line:
        """Ready pods come first, to be read against the floor. Terminating ones count for neither limit."""
        counts = (step.old.ready, step.new.ready, step.old.starting, step.new.starting)
        cells: list[Span] = []
        for mark, total in zip((OLD_READY, NEW_READY, OLD_STARTING, NEW_STARTING), accumulate(counts), strict=True):
            cells += [mark] * (self.marks(total) - len(cells))
        cells += [(" ", "")] * (self._cells - len(cells))
        cells.insert(self.marks(step.limits.ceiling), ("│", "faint"))
        if has_floor:
            cells.insert(self.marks(step.limits.floor), ("┊", "faint"))
        return [(text + self.gap, role) for text, role in cells + [TERMINATING] * self.marks(_terminating(step))]

    def ruler(self, step: Step, has_floor: bool) -> str:
        """Each label is centred on its line, as far as there is room."""
        pitch = 1 + len(self.gap)
        floor = self.marks(step.limits.floor) * pitch
        ceiling = (self.marks(step.limits.ceiling) + has_floor) * pitch
        text = " " * max(0, min(floor - 1, max(floor - 2, ceiling - 5))) + "min " if has_floor else ""
        return text.ljust(ceiling - 1) + "max"


def _table(steps: Sequence[Step], has_floor: bool, width: int) -> list[Line]:
    columns = [
        ["OLD", *(f"{step.old.ready}/{step.old.active}" for step in steps)],
        ["NEW", *(f"{step.new.ready}/{step.new.active}" for step in steps)],
    ]
    if steps[-1].seconds:
        columns.insert(0, ["TIME", *(times.duration(step.seconds) for step in steps)])
    padded = [[cell.rjust(max(map(len, column))) + "  " for cell in column] for column in columns]
    title, *numbers = ("".join(row) for row in zip(*padded, strict=True))
    scale = _Scale(steps, width - len(title) - _NOTE_WIDTH - 2)
    bars, ruler = [scale.bar(step, has_floor) for step in steps], scale.ruler(steps[0], has_floor)
    pitch = 1 + len(scale.gap)
    span = max(len(ruler) + 1, max(map(len, bars)) * pitch + 2 - pitch) + 1
    lines: list[Line] = [[(f"{title}{ruler.ljust(span)}STEP", "faint")]]
    for step, counts, bar in zip(steps, numbers, bars, strict=True):
        role = "trouble" if step.note.trouble else "" if step.verb else "title"
        head = [(counts, ""), *bar, (" " * (span - len(bar) * pitch), "")]
        lines += wrapped(head, ("! " if step.note.trouble else "") + step.note.text, role, width)
    used = {(text.strip(), role) for bar in bars for text, role in bar}
    legend = [span for mark, text in _LEGEND.items() if mark in used for span in (mark, (f" {text}  ", "faint"))]
    note = "OLD, NEW: ready/all pods" + (f". A mark is up to {scale.pods_per_mark} pods" * (scale.pods_per_mark > 1))
    if sum(len(text) for text, _ in legend) + len(note) <= width:
        return [*lines, [], [*legend, (note, "faint")]]
    return [*lines, [], legend, [(note, "faint")]]
