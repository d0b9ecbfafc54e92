"""Whole commands on an input of a usual size, and on one of ten times that. Neither time nor memory may grow faster."""
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from . import growth_inputs as inputs
from .programs import Program, Usage
from .results import Rival, Row, Target, Timing
from .testbed import Case, Testbed

TOP = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class GrowthCase:
    title: str
    usual: int
    write: Callable[[Path, int], inputs.Commands]
    scene: str = "demo"  # which every testbed has

    @property
    def name(self) -> str:
        return f"growth/{self.title}:{self.usual}"

    def program(self, testbed: Testbed) -> Program:
        if not self.title.startswith("python"):
            return testbed.etalon
        return Program(sys.executable, environment={
            "PYTHONPATH": str(TOP / "python"), "PYTHONDONTWRITEBYTECODE": "1",
            "LD_LIBRARY_PATH": os.path.join(os.path.dirname(testbed.etalon.path), ".libs")})

    def run(self, testbed: Testbed, count: int) -> dict[str, list[Usage]]:
        with tempfile.TemporaryDirectory(dir=testbed.folder) as folder:
            return {item: [self.program(testbed).usage(*words, statuses=(0, 1) if item in ("audit", "page") else (0,))
                           for _ in range(testbed.rounds)]
                    for item, words in self.write(Path(folder), count).items()}

    def measure(self, testbed: Testbed) -> list[Row]:
        count = max(self.usual // testbed.shrink, 2)
        usual, large = self.run(testbed, count), self.run(testbed, 10 * count)
        return [Row(self.name, f"{item}, {unit}", Timing.of([each[part] for each in large[item]]),
                    [Rival("a tenth", Timing.of([each[part] for each in usual[item]]))], Target("cost", 13), unit)
                for item in usual for part, unit in enumerate(("ms", "MB"))]


def growth_cases() -> list[Case]:
    """Ten times each size is within the limits of a job."""
    return [
        GrowthCase("draw-pixels", 640 * 360, inputs.draw_pixels),
        GrowthCase("draw-statements", 400, inputs.statements),
        GrowthCase("draw-loop-turns", 200, inputs.loop_turns),
        GrowthCase("draw-uniforms", 400, inputs.uniforms),
        GrowthCase("draw-table-rows", 400, inputs.table_rows),
        GrowthCase("draw-buffers", 3, inputs.buffers),
        GrowthCase("draw-triangles", 100, inputs.triangles),
        GrowthCase("draw-workgroups", 10_000, inputs.workgroups),
        GrowthCase("draws-in-a-job", 3, inputs.draws),
        GrowthCase("import-draws", 300, inputs.captured_draws),
        GrowthCase("import-calls", 10_000, inputs.captured_calls),
        GrowthCase("import-pixels", 1280 * 720, inputs.captured_pixels),
        GrowthCase("gltf-nodes", 10_000, inputs.gltf_nodes),
        GrowthCase("gltf-materials", 2000, inputs.gltf_materials),
        GrowthCase("gltf-skins", 2000, inputs.gltf_skins),
        GrowthCase("image-pixels", 1280 * 720, inputs.image_pixels),
        GrowthCase("report-pixels", 640 * 360, inputs.report_pixels),
        GrowthCase("suite-cases", 50, inputs.suite_cases),
        GrowthCase("python-calls", 100, inputs.python_calls),
        GrowthCase("python-pixels", 1920 * 1080, inputs.python_pixels),
    ]
