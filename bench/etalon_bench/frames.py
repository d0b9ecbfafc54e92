"""Times the passes of one job in Etalon and on each driver, and compares what they rendered."""
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from .programs import Driver, Program, assignments, differing_pixels, flag_each
from .results import Agreement, Rival, Row, Target, Timing
from .testbed import FULL_HD, Testbed, Size

TOTAL = "total"
ANY_CASE_FLOOR = 3
FLOORS = {"gbuffer": 6, "hull": 6, "silhouette": 6, "ssao": 6, "lighting": 6, "rim": 6, "composite": 6,
          "ao_blur": 10, "blur": 10, "flood": 10, "edges": 10, TOTAL: 4}
MILLISECONDS_A_ROUND, MOST_RUNS = 120, 50
ONLY_LEGALITY = ("--set", "verify.diagnose=false", "--set", "verify.allow_inconclusive=true")

Times = dict[str, Timing]


class Contender:
    """One program on one job. Each round is a process that warms up and then times some frames."""

    def __init__(self, program: Program, job: Sequence[str], wanted: Sequence[str], first_runs: int) -> None:
        self.program = program
        self.words = ["bench", *job, *flag_each("--buffer", wanted)]
        self.runs = first_runs
        self.rounds: list[Times] = []

    def run_round(self) -> None:
        result = self.program.json(*self.words, "--runs", str(self.runs))
        times = {name: Timing(each["min_ms"], each["median_ms"])
                 for name, each in {**result["passes"], TOTAL: result["total"]}.items()}
        self.rounds.append(times)
        self.runs = max(min(int(MILLISECONDS_A_ROUND / times[TOTAL].median), MOST_RUNS), min(self.runs, 2))

    def timing(self, item: str) -> Timing:
        return Timing.over_rounds([times[item] for times in self.rounds])


def interleave(contenders: Sequence[Contender], rounds: int) -> None:
    for _ in range(rounds):
        for contender in contenders:
            contender.run_round()


def equal_files(ours: Mapping[str, Path], theirs: Mapping[str, Path]) -> Agreement:
    counts = {buffer: differing_pixels(ours[buffer], theirs[buffer]) for buffer in ours}
    wrong = [f"{differing} of {pixels} pixels of {buffer}" for buffer, (differing, pixels) in counts.items()
             if differing]
    return Agreement(not wrong, ", ".join(wrong) or "identical")


def legal_files(testbed: Testbed, job: Sequence[str], theirs: Mapping[str, Path]) -> Agreement:
    """A driver with other arithmetic agrees if verify finds each of its pixels legal."""
    verdict = testbed.etalon.json("verify", *job, *flag_each("--in", assignments(theirs)),
                                  *ONLY_LEGALITY, statuses=(0, 1))
    wrong = [f"{each['outside']} illegal pixels of {buffer}" for buffer, each in verdict["buffers"].items()
             if each.get("outside")]
    return Agreement(verdict["ok"], ", ".join(wrong) or "legal")


def check_driver(testbed: Testbed, driver: Driver, job: Sequence[str], buffers: Sequence[str]) -> Agreement:
    theirs = driver.program.render(job, buffers, testbed.folder / "theirs")
    # llvmpipe only approximates the curve of an sRGB target.
    stores_srgb = any(f"format.{buffer}=rgba8_srgb" in job for buffer in buffers)
    if not driver.is_llvmpipe or stores_srgb:
        return legal_files(testbed, job, theirs)
    ours = testbed.etalon.render([*job, *driver.profile], buffers, testbed.folder / "ours")
    return equal_files(ours, theirs)


@dataclass(frozen=True)
class FrameCase:
    name: str
    scene: str
    items: str  # the passes that are reported, between spaces
    wanted: str  # the buffers that are asked for
    settings: str = ""
    size: Size = FULL_HD
    supplied: str = ""  # buffers whose own passes would only waste time
    also_checked: str = ""
    is_main: bool = False  # it runs on every driver for one more round, and has each pass's own floor

    def measure(self, testbed: Testbed) -> list[Row]:
        job = testbed.with_supplied(testbed.job(self.scene, self.settings, self.size), self.supplied.split())
        wanted = self.wanted.split()
        drivers = testbed.drivers if self.is_main else testbed.drivers[:1]
        etalon = Contender(testbed.etalon, job, wanted, 5)
        peers = [Contender(driver.program, job, wanted, 2 if driver.is_llvmpipe else 1) for driver in drivers]
        interleave([etalon, *peers], testbed.rounds if self.is_main else max(testbed.rounds - 1, 1))

        checked = wanted + self.also_checked.split()
        agreements = [check_driver(testbed, driver, job, checked) for driver in drivers]
        return [Row(self.name, item, etalon.timing(item),
                    [Rival(driver.name, peer.timing(item), agreement)
                     for driver, peer, agreement in zip(drivers, peers, agreements)],
                    Target("speedup", FLOORS[item] if self.is_main else ANY_CASE_FLOOR))
                for item in self.items.split()]
