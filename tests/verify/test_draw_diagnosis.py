"""What goes wrong between a host and its shader is named, and the flags that are given mend it."""
import struct
import subprocess
import unittest
from typing import Any

import numpy as np

from etalon_test import ProgramTest, sets

SHADER = """#version 450
layout(binding = 0) uniform Params {
    float reach;
    vec3 tint;
    float gain;
    int taps;
    mat2 turn;
    float weights[3];
};
layout(binding = 1) uniform sampler2D first;
layout(binding = 2) uniform sampler2D second;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main()
{
    vec3 sum = vec3(0.0);
    for (int i = 0; i < min(taps, 3); i++)
        sum += weights[i] * texture(first, uv + turn * vec2(reach * float(i + 1), 0.0)).rgb;
    color = vec4(sum * tint * gain + 0.25 * texture(second, uv).rgb + 0.1 * uv.y, 0.6);
}
"""
HASH = """#version 450
layout(binding = 0) uniform Params { float grain, level; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main()
{
    float noise = fract(sin(dot(uv, vec2(12.9898, 78.233))) * 43758.5453);
    color = vec4(vec3(0.6 * uv.x + level + grain * noise), 1.0);
}
"""
SLOPES = """#version 450
layout(binding = 0) uniform Params { float gain; };
layout(binding = 1) uniform sampler2D first;
layout(location = 0) out vec4 color;
void main()
{
    float value = texelFetch(first, ivec2(gl_FragCoord.xy), 0).r;
    color = vec4(gain * value, 0.5 + gain * dFdyFine(value), 0.0, 1.0);
}
"""
OFFSET = """#version 450
layout(binding = 1) uniform sampler2D first;
layout(location = 0) out vec4 color;
void main()
{
    color = texelFetch(first, min(ivec2(gl_FragCoord.xy) + OFFSET, textureSize(first, 0) - 1), 0);
}
"""
DISPATCH = """#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) uniform Params { float gain; };
layout(binding = 1) uniform sampler2D first;
layout(binding = 2, rgba8) uniform writeonly image2D result;
void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(result, PLACE, gain * texelFetch(first, at, 0));
}
"""
UNIFORMS = {"reach": 0.043, "tint": [0.9, 0.7, 0.5], "gain": 0.8, "taps": 3, "turn": [0.8, 0.6, -0.6, 0.8],
            "weights": [0.5, 0.3, 0.2]}


class DrawDiagnosis(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        random = np.random.default_rng(5)
        for name in ("a", "b", "under"):
            np.save(self.folder / f"{name}.npy", random.integers(0, 256, (40, 56, 4), np.uint8))
        self.job(SHADER, {"uniforms": UNIFORMS, "textures": {"first": "a", "second": "b"}, "over": "under",
                          "blend": ["src_alpha", "one_minus_src_alpha"]}, ("a", "b", "under"))

    def job(self, source: str, draw: dict[str, Any], inputs: tuple[str, ...] = (),
            stage: str = "fragment") -> None:
        file = f"draw.{stage[:4]}"
        self.write(file, source)
        subprocess.run(["glslangValidator", "-V", file, "-o", "draw.spv"], cwd=self.folder, check=True,
                       stdout=subprocess.DEVNULL)
        self.declared: dict[str, Any] = {
            "size": "56x40", "draws": [{stage: "draw.spv", "target": "result", **draw}],
            "in": {name: f"{name}.npy" for name in inputs}, "format": {"result": "rgba8"}}
        self.write("job.json", self.declared)

    def verdict(self, *flags: str, job: str = "job.json", status: int = 1) -> Any:
        """Verifies what a GPU drew that had those flags, or that job."""
        self.etalon("render", job, *sets(*flags), "--out", "result=result.npy")
        return self.etalon_json("verify", "job.json", "--in", "result=result.npy", status=status)["buffers"]["result"]

    def expect_named(self, result: Any, name: str) -> None:
        self.assertEqual((result["mistake"] or {}).get("name"), name, result)
        if not result["mistake"]["transform"]:
            self.etalon("verify", "job.json", "--in", "result=result.npy", *sets(*result["mistake"]["settings"]))

    def test_the_right_draw_passes(self) -> None:
        self.verdict(status=0)

    def test_a_wrong_uniform_or_state_is_named(self) -> None:
        for name, *flags in (("uniform.reach", "uniform.reach=0.06"),
                             ("uniform.reach", "uniform.reach=0"),
                             ("uniform.tint", "uniform.tint=0.9,0.35,0.5"),
                             ("uniform.taps", "uniform.taps=2"),
                             ("transposed-matrix", "uniform.turn=0.8,-0.6,0.6,0.8"),
                             ("texture.first.filter", "texture.first.filter=linear"),
                             ("texture.first.wrap", "texture.first.wrap=mirror"),
                             ("exchanged-textures", "texture.first.buffer=b", "texture.second.buffer=a"),
                             ("blend", "draw.result.blend=one,one_minus_src_alpha"),
                             ("srgb", "format.b=rgba8_srgb"),
                             ("texture.first.wrap+uniform.tint", "texture.first.wrap=repeat",
                              "uniform.tint=0.9,0.7,0.4")):
            with self.subTest(flags):
                self.expect_named(self.verdict(*flags), name)

    def test_a_block_that_is_packed_as_a_c_struct_is_named(self) -> None:
        self.job(SHADER.replace("    float weights[3];", "    float weights[3];\n    vec4 spare[2];")
                 .replace("float reach;\n    vec3 tint;", "vec3 tint;\n    float reach;")
                 .replace("mat2 turn;", "vec2 turn;")
                 .replace("vec2(reach * float(i + 1), 0.0)", "reach * float(i + 1)"),
                 {"uniforms": {**UNIFORMS, "turn": [0.8, 0.6], "spare": [0.1, 0.4, 0.2, 0.3, 0.6, 0.7, 0.8, 0.9]},
                  "textures": {"first": "a", "second": "b"}}, ("a", "b"))
        tight = struct.pack("<5fi13f", 0.9, 0.7, 0.5, 0.043, 0.8, 3, 0.8, 0.6, 0.5, 0.3, 0.2,
                            0.1, 0.4, 0.2, 0.3, 0.6, 0.7, 0.8, 0.9).ljust(112, b"\0")
        draw = {**self.declared["draws"][0], "uniforms": {}, "blocks": {"Params": {"hex": tight.hex()}}}
        self.write("gpu.json", {**self.declared, "draws": [draw]})
        self.expect_named(self.verdict(job="gpu.json"), "uniform-packing")

    def test_guesses_are_sifted_rightly_with_derivatives_and_in_dispatches(self) -> None:
        for stage, source in (("fragment", SLOPES), ("compute", DISPATCH.replace("PLACE", "at")),
                              ("compute", DISPATCH.replace("PLACE", "ivec2(at.x, 39 - at.y)"))):
            with self.subTest(source):
                self.job(source, {"uniforms": {"gain": 0.4}, "textures": {"first": "a"}}, ("a",), stage)
                self.expect_named(self.verdict("uniform.gain=0.47"), "uniform.gain")

    def test_a_draw_that_is_carried_to_another_is_blamed_however_far_that_reads(self) -> None:
        np.save(self.folder / "a.npy", np.random.default_rng(7).integers(0, 256, (56, 64, 4), np.uint8))
        for offset in (2, 5):
            with self.subTest(offset):
                self.write("next.frag", OFFSET.replace("OFFSET", str(offset)))
                self.job(SLOPES, {"uniforms": {"gain": 0.4}, "textures": {"first": "a"}, "target": "between"}, ("a",))
                self.declared["draws"].append({"fragment": "next.frag", "textures": {"first": "between"},
                                               "target": "result"})
                self.declared["format"]["between"] = "rgba16f"
                self.declared["size"] = "64x56"
                self.write("job.json", self.declared)
                self.expect_named(self.verdict("draw.between.uniform.gain=0.47"), "uniform.gain")

    def test_noise_has_no_cause(self) -> None:
        np.save(self.folder / "result.npy", np.random.default_rng(6).integers(0, 256, (40, 56, 4), np.uint8))
        result = self.etalon_json("verify", "job.json", "--in", "result=result.npy", status=1)["buffers"]["result"]
        self.assertEqual((result["mistake"], result["closest_guess"]), (None, None))

    def test_a_draw_that_changes_nothing_proves_nothing(self) -> None:
        self.declared["draws"][0]["blend"] = ["zero", "one"]
        self.write("job.json", self.declared)
        self.assertEqual(self.verdict(status=2)["doubt"]["kind"], "uniform")

    def test_a_hash_is_inconclusive_once_it_can_hide_a_wrong_uniform(self) -> None:
        self.job(HASH, {"uniforms": {"grain": 1 / 255, "level": 0.3}})
        self.verdict(status=0)
        self.job(HASH, {"uniforms": {"grain": 0.5, "level": 0.1}})
        self.assertIn("draw.spv", self.verdict(status=2)["doubt"]["remedy"])


if __name__ == "__main__":
    unittest.main()
