"""The benchmark and the corpus check run, and notice a peer that disagrees. No time is judged."""
import json
import subprocess
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from etalon_test import BUILD, SOURCE, ProgramTest, Run

TRIAL = ("--shrink", "30", "--rounds", "1", "--drivers", "1")


class BenchmarkTest(ProgramTest):
    def script(self, name: str, *words: str, status: int = 0, build: Path = BUILD) -> Run:
        run = subprocess.run([str(SOURCE / "bench" / name), "--build", str(build), *words], cwd=self.folder,
                             capture_output=True, text=True, timeout=600)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run

    def build_with_wrong_driver(self) -> Path:
        """Its etalon-gl renders with another SSAO radius than it is asked for."""
        script = '#!/bin/sh\nexec "$(dirname "$0")/real" "$@" --set ssao.radius=0.3\n'
        self.write("wrong/etalon-gl", script).chmod(0o755)
        (self.folder / "wrong/real").symlink_to(BUILD / "etalon-gl")
        (self.folder / "wrong/etalon").symlink_to(BUILD / "etalon")
        return self.folder / "wrong"

    def test_the_headline_gives_tables_json_and_a_chart(self) -> None:
        printed = self.script("run", "--quick", *TRIAL, "--json", "a.json", "--chart", "a.svg").stdout
        result = json.loads((self.folder / "a.json").read_text())
        rows = {row["item"]: row for row in result["rows"]}
        self.assertEqual(len(rows), 12)  # every pass, and the total of the first four
        for row in rows.values():
            peer, = row["rivals"]
            self.assertEqual(peer["agreement"], {"ok": True, "detail": "identical"})
            self.assertEqual(peer["ratio"], peer["timing"]["minimum"] / row["etalon"]["minimum"])
        labels = {node.text for node in ElementTree.parse(self.folder / "a.svg").iter()}
        self.assertLessEqual(set(rows), labels)
        self.assertEqual(self.script("run", "--load", "a.json").stdout, printed)
        self.assertIn("| demo | flood | ", self.script("run", "--load", "a.json", "--markdown").stdout)

    def test_a_draw_is_timed_and_judged(self) -> None:
        printed = self.script("run", "--only", "hemisphere:demo", *TRIAL, "--json", "-").stdout
        draw, check = json.loads(printed)["rows"]
        self.assertEqual((draw["item"], check["item"]), ("hemisphere", "verify hemisphere"))
        self.assertEqual(draw["rivals"][0]["agreement"], {"ok": True, "detail": "legal"})

    def test_failures_are_set_against_a_passing_verify(self) -> None:
        printed = self.script("run", "--only", "failures/edges", "--shrink", "5", *TRIAL[2:], "--json", "-").stdout
        rows = json.loads(printed)["rows"]
        self.assertEqual([[rival["name"] for rival in row["rivals"]] for row in rows], [["passing"]] * 3 + [[]] * 3)

    def test_growth_sets_ten_times_the_input_against_the_usual(self) -> None:
        printed = self.script("run", "--only", "growth/import-draws", *TRIAL, "--json", "-").stdout
        rows = json.loads(printed)["rows"]
        self.assertEqual([(row["unit"], row["rivals"][0]["name"]) for row in rows],
                         [("ms", "a tenth"), ("MB", "a tenth")])

    def test_a_peer_that_disagrees_fails_the_run(self) -> None:
        run = self.script("run", "--only", "sizes/boxes", *TRIAL, status=1,
                          build=self.build_with_wrong_driver())
        self.assertRegex(run.stdout, r"DISAGREES: .*\d+ of 4096 pixels of ao\b")

    def test_an_unknown_case_or_folder_is_an_error(self) -> None:
        self.assertIn("--list", self.script("run", "--only", "nothing", status=2).stderr)
        self.assertIn("nowhere", self.script("run", "nowhere", status=2).stderr)

    def test_the_corpus_check_tells_equal_from_different(self) -> None:
        self.write("meshes/a/Wedge.OBJ",
                   "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
        self.write("meshes/broken.ply", "not a mesh")
        words = ("meshes", "--set", "size=48x32")
        self.assertIn("1 of 1 meshes are identical in all 18 buffers; 1 refused",
                      self.script("corpus", *words).stdout)
        run = self.script("corpus", *words, status=1, build=self.build_with_wrong_driver())
        self.assertRegex(run.stdout, "DIFFERS +a/Wedge.OBJ: .* of ao")


if __name__ == "__main__":
    unittest.main()
