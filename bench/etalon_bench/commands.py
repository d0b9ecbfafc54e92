"""Cases that are not a race between passes: whole commands, memory, threads, and the cost of verify."""
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Callable, Sequence

from .frames import ONLY_LEGALITY, Contender, interleave
from .programs import Failure, Program, assignments, flag_each, milliseconds
from .results import Agreement, Rival, Row, Target, Timing
from .testbed import FULL_HD, Testbed, Size


def time_in_turn(actions: Sequence[Callable[[], object]], rounds: int) -> list[Timing]:
    """An untimed round comes first, which fills the file and shader caches."""
    samples = [[milliseconds(action) for action in actions] for _ in range(2 * rounds + 2)]
    return [Timing.of(series) for series in zip(*samples[1:])]


@dataclass(frozen=True)
class WholeCommandCase:
    """From the start of the process to a PNG on disk."""
    name: str
    scene: str
    size: Size
    target: Target

    def measure(self, testbed: Testbed) -> list[Row]:
        job = testbed.job(self.scene, size=self.size)
        programs = [testbed.etalon, *(driver.program for driver in testbed.drivers[:1])]
        pictures = [testbed.folder / f"picture{index}.png" for index in range(len(programs))]
        timings = time_in_turn([partial(program.run, "render", *job, "-o", str(picture))
                                for program, picture in zip(programs, pictures)], testbed.rounds)
        same = pictures[0].read_bytes() == pictures[-1].read_bytes()
        agreement = Agreement(same, "identical" if same else "the files differ")
        rivals = [Rival(driver.name, timing, agreement)
                  for driver, timing in zip(testbed.drivers, timings[1:])]
        return [Row(self.name, "render", timings[0], rivals, self.target)]


@dataclass(frozen=True)
class CompareCase:
    """Both programs count the pixels in which two files differ."""
    name: str
    scene: str
    buffer: str
    extension: str
    change: str  # a setting that makes the second file differ, if it is to

    def measure(self, testbed: Testbed) -> list[Row]:
        files = [str(testbed.folder / f"{name}.{self.extension}") for name in "ab"]
        for file, settings in zip(files, ("", self.change)):
            testbed.etalon.run("render", *testbed.job(self.scene, settings), "--out", f"{self.buffer}={file}")
        ours = partial(testbed.etalon.json, "compare", *files, statuses=(0, 1))
        theirs = partial(Program("idiff").run, "-v", "-fail", "0", "-warn", "0", *files, statuses=(0, 1, 2))
        timings = time_in_turn([ours, theirs], testbed.rounds)
        counted = re.search(r"(\d+) pixels .* over 0", theirs())
        counts = ours()["differing"], int(counted[1]) if counted else 0
        agreement = Agreement(counts[0] == counts[1], "the same count" if counts[0] == counts[1]
                              else f"it counts {counts[1]}, not {counts[0]}")
        return [Row(self.name, "compare", timings[0], [Rival("idiff", timings[1], agreement)],
                    Target("speedup", 2))]


@dataclass(frozen=True)
class MemoryCase:
    name: str
    scene: str

    def measure(self, testbed: Testbed) -> list[Row]:
        words = "render", *testbed.job(self.scene), "-o", str(testbed.folder / "a.png")
        peaks = [testbed.etalon.usage(*words).peak_megabytes for _ in range(testbed.rounds)]
        return [Row(self.name, "peak resident", Timing.of(peaks), target=Target("value", 200), unit="MB")]


@dataclass(frozen=True)
class ThreadsCase:
    """Each power of two up to the testbed's threads, and that count, against one thread."""
    name: str
    scene: str
    items: str
    floor_of_two: float
    size: Size = FULL_HD

    def measure(self, testbed: Testbed) -> list[Row]:
        counts = sorted({2 ** power for power in range(testbed.threads.bit_length())} | {testbed.threads})
        job = testbed.job(self.scene, size=self.size)
        programs = [replace(testbed.etalon, flags=(*testbed.etalon.flags, "--threads", str(count)))
                    for count in counts]
        contenders = [Contender(program, job, ["final"], 5) for program in programs]
        interleave(contenders, 2 * testbed.rounds)
        return [Row(self.name, f"{item}, {count} threads", contender.timing(item),
                    [Rival("1 thread", contenders[0].timing(item))],
                    Target("speedup", self.floor_of_two) if count == 2 else None)
                for item in self.items.split() for count, contender in zip(counts[1:], contenders[1:])]


@dataclass(frozen=True)
class VerifyCase:
    """Checks Etalon's own output of a pass, given that pass's inputs. Reading the files is left out."""
    name: str
    scene: str
    item: str
    inputs: str
    outputs: str
    settings: str = ""
    size: Size = FULL_HD

    def measure(self, testbed: Testbed) -> list[Row]:
        job = testbed.with_supplied(testbed.job(self.scene, self.settings, self.size), self.inputs.split())
        outputs = testbed.etalon.render(job, self.outputs.split(), testbed.folder / "ours")
        plain = Contender(testbed.etalon, job, list(outputs), 5)
        samples = []
        for _ in range(testbed.rounds):
            plain.run_round()
            verdict = testbed.etalon.json("verify", *job, *flag_each("--in", assignments(outputs)),
                                          *ONLY_LEGALITY, statuses=(0, 1))
            if not verdict["ok"]:
                raise Failure("verify rejects Etalon's own output")
            # The outputs of one pass are judged together, and each reports the whole time.
            samples.append(max(verdict["buffers"][buffer]["milliseconds"] for buffer in outputs))
        return [Row(self.name, f"verify {self.item}", Timing.of(samples),
                    [Rival("the pass", plain.timing(self.item))], Target("cost", 8))]
