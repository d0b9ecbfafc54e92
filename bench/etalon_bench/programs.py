"""Runs etalon and etalon-gl, and finds the drivers that are installed."""
import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, NamedTuple, NoReturn, Optional, Sequence

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]


class Failure(Exception):
    """A program did not do what it was asked."""


class Usage(NamedTuple):
    milliseconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Program:
    """A program, with the flags and the environment that each of its commands gets."""
    path: str
    flags: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)

    def command(self, *words: str) -> list[str]:
        return [self.path, *words, *self.flags]

    def run(self, *words: str, statuses: Sequence[int] = (0,)) -> str:
        done = subprocess.run(self.command(*words), env={**os.environ, **self.environment},
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode not in statuses:
            last_line = done.stderr.strip().rpartition("\n")[2]
            raise Failure(last_line or f"{Path(self.path).name} ended with status {done.returncode}")
        return done.stdout

    def json(self, *words: str, statuses: Sequence[int] = (0,)) -> Any:
        return json.loads(self.run(*words, "--json", statuses=statuses))

    def usage(self, *words: str, statuses: Sequence[int] = (0,)) -> Usage:
        # A child's peak starts at its parent's, so the parent must be a small process and not this one.
        meter = ("import os, sys, time; start = time.perf_counter(); "
                 "_, ending, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0); "
                 "print('', time.perf_counter() - start, used.ru_maxrss); sys.exit(os.waitstatus_to_exitcode(ending))")
        printed = Program(sys.executable, (), self.environment).run("-S", "-c", meter, *self.command(*words),
                                                                    statuses=statuses)
        seconds, kibibytes = printed.split()[-2:]
        return Usage(float(seconds) * 1000, int(kibibytes) * 1024 / 1e6)

    def describe(self) -> str:
        return str(self.json("bench", "--set", "size=8x8", "--buffer", "depth", "--runs", "1")["renderer"])

    def render(self, job: Sequence[str], buffers: Iterable[str], folder: Path) -> dict[str, Path]:
        folder.mkdir(parents=True, exist_ok=True)
        files = {buffer: folder / f"{buffer}.npy" for buffer in buffers}
        if files:
            self.run("render", *job, *flag_each("--out", assignments(files)))
        return files


@dataclass(frozen=True)
class Driver:
    name: str
    description: str
    program: Program

    @property
    def is_llvmpipe(self) -> bool:
        return self.name.startswith("llvmpipe")

    @property
    def profile(self) -> list[str]:
        """The words that make Etalon reproduce this driver."""
        version = re.search(r"Mesa (\d+)", self.description)
        return ["--set", f"profile={'mesa-26' if version and int(version[1]) >= 26 else 'mesa'}"]


def flag_each(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def assignments(files: Mapping[str, Path]) -> list[str]:
    return [f"{buffer}={path}" for buffer, path in files.items()]


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def differing_pixels(a: Path, b: Path) -> tuple[int, int]:
    """How many differ in value, and how many there are."""
    first, second = np.load(a), np.load(b)
    if first.shape != second.shape:
        raise Failure(f"{a.stem} is {first.shape} from one program and {second.shape} from the other")
    pixels = first.shape[0] * first.shape[1]
    if first.tobytes() == second.tobytes():
        return 0, pixels
    differs = (first != second) & ((first == first) | (second == second))  # NaN equals NaN
    return int(np.count_nonzero(differs.reshape(pixels, -1).any(axis=1))), pixels


def find_driver(build: Path, flags: tuple[str, ...], folder: Path) -> Driver:
    """Fails if it is absent. It gets a shader cache of its own in `folder`."""
    cache = {"MESA_SHADER_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    program = Program(str(build / "etalon-gl"), flags, cache)
    description = program.describe()
    version = re.search(r"Mesa( \d+\.\d+)", description)
    name = "SwiftShader" if "SwiftShader" in description else f"llvmpipe{version[1] if version else ''}"
    return Driver(name, description, program)


def llvmpipe_flags(prefix: Optional[Path]) -> tuple[str, ...]:
    return ("--driver", "llvmpipe") + (("--mesa", str(prefix)) if prefix else ())


def add_program_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mesa", type=Path, metavar="PREFIX",
                        help="a Mesa installed apart from the system's")
    parser.add_argument("--build", type=Path, metavar="DIR",
                        default=Path(__file__).resolve().parents[2] / "build",
                        help="where etalon and etalon-gl are (default: build)")


def exit_with(main: Callable[[], bool]) -> NoReturn:
    """The statuses of etalon: 0 if all agrees, 1 if not, 2 on an error."""
    try:
        sys.exit(0 if main() else 1)
    except (Failure, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
