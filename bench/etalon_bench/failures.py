"""Whole commands of a verify that fails with no cause to find, against a passing one of the same job."""
from dataclasses import dataclass, replace
from functools import partial
from typing import Callable

import numpy as np

from .draws import DrawCase
from .programs import Failure, Pixels, assignments, flag_each, milliseconds
from .results import Rival, Row, Target, Timing
from .testbed import FULL_HD, Case, Size, Testbed

SMALL = (320, 200)


def with_specks(right: Pixels) -> Pixels:
    numbers, wrong = np.random.default_rng(1), right.copy()
    for _ in range(5):
        at = tuple(numbers.integers(side // 4, 3 * side // 4 + 1) for side in right.shape[:2])
        wrong[at] = right[at] ^ numbers.integers(64, 128) if right.dtype.kind == "u" else numbers.uniform(0.1, 0.7)
    return wrong


def with_noise(right: Pixels) -> Pixels:
    noise = np.random.default_rng(1).uniform(-0.05, 0.05, right.shape)
    wrong = np.clip(np.rint(right + 255 * noise), 0, 255) if right.dtype.kind == "u" else right * (1 + noise)
    return np.asarray(wrong, right.dtype)


def displaced(right: Pixels) -> Pixels:
    return np.roll(right, (right.shape[0] // 3, right.shape[1] // 5), (0, 1))


FAULTS: dict[str, Callable[[Pixels], Pixels]] = {
    "5 pixels": with_specks, "noise": with_noise, "another picture": displaced}


@dataclass(frozen=True)
class FailureCase:
    name: str
    scene: str
    others: str  # the buffers that are supplied as they should be
    spoiled: str
    settings: str = ""
    draw: str = ""  # of the group `draws`, which then writes the spoiled buffer
    has_scene: bool = True  # with it, the other buffers are checked too
    size: Size = FULL_HD

    def measure(self, testbed: Testbed) -> list[Row]:
        if self.draw:
            testbed = DrawCase(self.name, self.scene, self.draw).with_draw(testbed)
        job = testbed.with_supplied(testbed.job(self.scene, self.settings, self.size), self.others.split())
        job = job if self.has_scene else job[1:]
        right = testbed.etalon.render(job, [self.spoiled], testbed.folder / "ours")[self.spoiled]
        files = {"passing": right, **{fault: testbed.folder / f"{index}.npy" for index, fault in enumerate(FAULTS)}}
        for fault, spoil in FAULTS.items():
            np.save(files[fault], spoil(np.load(right)))

        def verify(item: str) -> None:
            verdict = testbed.etalon.json("verify", *job, *flag_each("--in", assignments({self.spoiled: files[item]})),
                                          "--set", "verify.allow_inconclusive=true",
                                          statuses=(0,) if item == "passing" else (1,))
            if verdict["buffers"][self.spoiled].get("mistake"):
                raise Failure(f"verify names a cause for {item}")

        samples = [[milliseconds(partial(verify, item)) for item in files] for _ in range(testbed.rounds)]
        passing, *failing = map(Timing.of, zip(*samples))
        target = Target("cost", 10) if self.size == FULL_HD else Target("value", 1000)
        return [Row(self.name, fault, timing, [Rival("passing", passing)] if self.size == FULL_HD else [], target)
                for fault, timing in zip(FAULTS, failing)]


def failure_cases(interior: str) -> list[Case]:
    g_buffer, outlines = "position normal albedo", "outline=rim,hull,blur,flood,edges"
    cases = [
        FailureCase("gbuffer", interior, "position albedo depth id", "normal"),
        FailureCase("ssao", interior, "position normal", "ao", has_scene=False),
        FailureCase("ao_blur", interior, "ao", "ao_blurred", has_scene=False),
        FailureCase("lighting", interior, f"{g_buffer} ao_blurred", "lit", has_scene=False),
        FailureCase("carried", interior, g_buffer, "lit", has_scene=False),
        FailureCase("frame", interior, f"{g_buffer} depth id ao ao_blurred", "lit"),
        FailureCase("hull", "demo", "depth id", "hull"),
        FailureCase("silhouette", "demo", "", "silhouette"),
        FailureCase("blur", "demo", "silhouette", "blurred", has_scene=False),
        FailureCase("flood", "demo", "silhouette", "distance", has_scene=False),
        FailureCase("edges", "demo", "normal depth", "edges", has_scene=False),
        FailureCase("final", "demo", "position normal depth id lit", "final", outlines),
        FailureCase("draw-hemisphere", interior, "position normal", "ao", draw="hemisphere"),
        FailureCase("draw-tiles", interior, "position", "ao", draw="tiles"),
    ]
    return [replace(case, name=f"failures/{case.name}:{case.scene}{suffix}", size=size)
            for size, suffix in ((FULL_HD, ""), (SMALL, "-320x200")) for case in cases]
