"""Draws in jobs. Each shader is simple enough that NumPy gives what it must write."""
import json
import struct
import subprocess
import unittest
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

from etalon_test import SOURCE, ProgramTest, Word, sets

Array = NDArray[Any]
WIDTH, HEIGHT = 32, 24
SCALE = """#version 330
uniform sampler2D source;
uniform float gain;
in vec2 uv;
out vec4 color;
void main() {
    vec4 texel = texture(source, uv);
    color = texel * gain;
}
"""


def noise(seed: int, shape: tuple[int, ...] = (HEIGHT, WIDTH, 4)) -> Array:
    return np.random.default_rng(seed).integers(0, 256, shape).astype(np.float32) / 256


def scale(source: str, target: str, gain: float, **more: Any) -> dict[str, Any]:
    return {"fragment": "scale.frag", "uniforms": {"gain": gain}, "textures": {"source": source},
            "target": target, **more}


class DrawTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("scale.frag", SCALE)

    def job(self, *draws: dict[str, Any], supplied: Any = (), **keys: Any) -> None:
        """Row 0 of each array is the shader's row 0."""
        arrays = dict(supplied)
        files = {name: f"input{index}.npy" for index, name in enumerate(arrays)}
        for name, array in arrays.items():
            np.save(self.folder / files[name], array)
        self.write("job.json", {"origin": "top-left", "size": f"{WIDTH}x{HEIGHT}", "draws": draws,
                                "in": files, **keys})

    def render(self, buffer: str, *words: Word, job: str = "job.json") -> Array:
        self.etalon("render", job, "--out", f"{buffer}=result.npy", *words)
        return np.asarray(np.load(self.folder / "result.npy"))


class Graph(DrawTest):
    def test_draws_chain_in_any_order_through_their_formats(self) -> None:
        source = noise(1)
        self.job(scale("my middle", "last", 3), scale("first", "my middle", 0.5), supplied={"first": source},
                 format={"my middle": "rgba8"})
        assert_allclose(self.render("last"), 3 * np.rint(source * 0.5 * 255) / 255, rtol=1e-6)
        assert_array_equal(self.render("last", *sets("format.my middle=rgba16f", "draw.last.uniform.gain=4")),
                           2 * source)

    def test_a_draw_takes_the_place_of_a_pass_and_feeds_the_next(self) -> None:
        self.job(scale("depth", "ao", 0.5), scale("ao_blurred", "dim", 0.25), scene="knot")
        self.etalon("render", "job.json", *(f"--out={name}={name}.npy" for name in ("depth", "ao", "dim")))
        depth, ao, dim = (np.load(self.folder / f"{name}.npy") for name in ("depth", "ao", "dim"))
        assert_array_equal(ao, np.rint(depth * 0.5 * 255))
        self.etalon("render", "--in", "ao=ao.npy", "--out", "ao_blurred=b.npy", *sets("origin=top-left"))
        assert_allclose(dim[..., 0], np.load(self.folder / "b.npy") / 255 / 4, rtol=1e-6)
        passes = self.etalon_json("bench", "job.json", "--runs", 1)["passes"]
        self.assertEqual([name for name in passes if name != "lighting" and name != "composite"],
                         ["gbuffer", "ao", "ao_blur", "dim"])

    def test_a_built_in_name_may_hold_anything_that_only_draws_touch(self) -> None:
        packed = (noise(2, (HEIGHT // 2, WIDTH // 2, 4)) * 256).astype(np.uint8)
        self.job(scale("normal", "blurred", 1, divisor=2), supplied={"normal": packed})
        assert_array_equal(self.render("blurred"), packed)
        self.refused("render", "job.json", "--in", "position=input0.npy", "--out", "ao=ao.npy",
                     naming="position is 16x12")

    def test_the_camera_rebuilds_the_positions_of_the_g_buffer(self) -> None:
        self.write("world.frag", """#version 330
            uniform sampler2D depths; uniform mat4 unproject; uniform vec2 texel; uniform float near, far;
            out vec4 result;
            void main() {
                float depth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
                vec4 point = unproject * vec4(vec3(gl_FragCoord.xy * texel, depth) * 2.0 - 1.0, 1.0);
                result = vec4(point.xyz / point.w, near * far / (far - depth * (far - near)));
            }""")
        uniforms = {"unproject": "camera.inverse_projection", "texel": "target.texel", "near": "camera.near",
                    "far": "camera.far"}
        self.job({"fragment": "world.frag", "uniforms": uniforms, "textures": {"depths": "depth"},
                  "target": "rebuilt"}, origin="bottom-left", format={"position": "rgba32f"})
        rebuilt = self.render("rebuilt", "--out", "position=position.npy")
        position = np.load(self.folder / "position.npy")[..., :3]
        covered = position[..., 2] < 0
        self.assertGreater(covered.mean(), 0.5)
        assert_allclose(rebuilt[covered][:, :3], position[covered], atol=2e-3)
        assert_allclose(rebuilt[covered][:, 3], -position[covered][:, 2], atol=2e-3)


class Bindings(DrawTest):
    MATRIX = np.arange(16, dtype=np.float32).reshape(4, 4) ** 2

    def test_uniforms_in_every_form(self) -> None:
        self.write("forms.frag", """#version 330
            struct Light { vec3 color; int count; };
            uniform mat4 flat_list, rows, file; uniform mat2x3 tall; uniform vec2 taps[8];
            uniform Light lights[2]; uniform bool on; uniform uint big;
            out vec4 result;
            void main() {
                vec4 v = vec4(1, 2, 3, 4);
                int x = int(gl_FragCoord.x);
                result = x == 0 ? flat_list * v : x == 1 ? rows * v : x == 2 ? file * v
                       : x == 3 ? vec4(tall * v.xy, on) : x == 4 ? vec4(taps[1], taps[5])
                       : vec4(lights[1].color * float(lights[0].count), big % 1000u);
            }""")
        np.savetxt(self.folder / "m.txt", self.MATRIX)
        uniforms = {"flat_list": self.MATRIX.T.ravel().tolist(), "rows": self.MATRIX.tolist(),
                    "file": "m.txt", "tall": [[1, 2], [3, 4], [5, 6]], "taps": [[1, 2], [3, 4]],
                    "taps[5]": [7, 8], "on": True,
                    "lights": [{"count": -2}, {"color": [1, 2, 3]}], "big": 4000000123}
        self.job({"fragment": "forms.frag", "uniforms": uniforms, "target": "result"})
        product = self.MATRIX @ [1, 2, 3, 4]
        expected = np.array([product, product, product, [5, 11, 17, 1], [3, 4, 7, 8], [-2, -4, -6, 123]])
        assert_array_equal(self.render("result")[0, :6], expected)
        self.etalon("export", "job.json", "-o", "fixture")
        assert_array_equal(self.render("result", job="fixture/manifest.json")[0, :6], expected)

    def test_hlsl_takes_matrices_as_written_and_samplers_apart(self) -> None:
        self.write("shader.hlsl", """
            cbuffer Frame : register(b0) { float4x4 m; };
            Texture2D image : register(t0); SamplerState wrapped : register(s0);
            float4 shade(float4 at : SV_Position) : SV_Target {
                return mul(m, image.Sample(wrapped, at.xy / 2));
            }""")
        image = noise(3, (2, 2, 4))
        self.job({"fragment": {"file": "shader.hlsl", "entry": "shade"}, "target": "result",
                  "uniforms": {"m": self.MATRIX.tolist()},
                  "textures": {"image": "tile"}, "samplers": {"wrapped": {"wrap": "repeat"}}},
                 supplied={"tile": image})
        expected = np.tile(image @ self.MATRIX.T, (HEIGHT // 2, WIDTH // 2, 1))
        assert_array_equal(self.render("result"), expected)
        self.etalon("export", "job.json", "-o", "fixture")
        assert_array_equal(self.render("result", job="fixture/manifest.json"), expected)

    def test_a_dispatch_bound_by_numbers_as_a_capture_has_it(self) -> None:
        self.write("add.comp", """#version 450
            layout(local_size_x = 8, local_size_y = 4) in;
            layout(constant_id = 3) const int LEVEL = 0;
            layout(set = 1, binding = 2) uniform Block { float a; vec3 b; float c[2]; } block;
            layout(push_constant) uniform Push { int pad; float gain; } push;
            layout(set = 0, binding = 0) uniform sampler2D chain;
            layout(set = 0, binding = 1, rgba32f) uniform image2D sum;
            layout(set = 0, binding = 3, r32ui) uniform writeonly uimage2D index;
            void main() {
                ivec2 at = ivec2(gl_GlobalInvocationID.xy);
                vec4 texel = texelFetch(chain, at >> LEVEL, LEVEL) * push.gain;
                imageStore(sum, at, imageLoad(sum, at) + texel + vec4(block.b, block.a + block.c[1]));
                imageStore(index, at, uvec4(at.y * 100 + at.x));
            }""")
        layout = "<f12x3f4xf12xf12x"  # std140
        self.write("block.bin", struct.pack(layout, 1, 2, 3, 4, 5, 6))
        before, level = noise(4), noise(5, (HEIGHT // 2, WIDTH // 2, 4))
        self.job({"compute": "add.comp", "constants": {"3": 1}, "uniforms": {"1.2+48": 7},
                  "blocks": {"1.2": "block.bin", "push": {"hex": struct.pack("<if", 0, 2).hex()}},
                  "textures": {"0.0": {"levels": ["level0", "level1"]}},
                  "targets": {"0.1": {"buffer": "sum", "over": "before"}, "index": "index"}},
                 supplied={"before": before, "level0": noise(6), "level1": level})
        expected = before + 2 * level.repeat(2, 0).repeat(2, 1) + [2, 3, 4, 8]
        assert_array_equal(self.render("sum"), expected)
        self.etalon("export", "job.json", "-o", "fixture")
        assert_array_equal(np.load(self.folder / "fixture/buffer-index.npy"),
                           np.arange(HEIGHT)[:, None] * 100 + np.arange(WIDTH))
        files = self.files("fixture")
        listed = json.loads(files["manifest.json"])["fixture"]["passes"][0]["blocks"]["compute"]
        self.assertEqual({block["name"]: files[block["file"]] for block in listed},
                         {"Block": struct.pack(layout, 1, 2, 3, 4, 5, 7), "Push": struct.pack("<if8x", 0, 2)})
        assert_array_equal(self.render("sum", job="fixture/manifest.json"), expected)

    def test_a_target_that_a_dispatch_only_loads_from_keeps_what_it_held(self) -> None:
        self.write("copy.comp", """#version 430
            layout(local_size_x = 8, local_size_y = 8) in;
            layout(rgba32f) uniform image2D kept, copy;
            void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy); imageStore(copy, at, imageLoad(kept, at)); }""")
        self.job({"compute": "copy.comp", "targets": {"kept": {"buffer": "kept", "over": "before"}, "copy": "copy"}},
                 supplied={"before": noise(7)})
        for buffer in "kept", "copy":
            assert_array_equal(self.render(buffer), noise(7))

    def test_a_dispatch_may_not_store_to_an_input(self) -> None:
        self.write("both.comp", """#version 430
            layout(local_size_x = 8, local_size_y = 8) in;
            layout(rgba32f) uniform image2D source, copy;
            void main() {
                ivec2 at = ivec2(gl_GlobalInvocationID.xy);
                imageStore(copy, at, imageLoad(source, at));
                imageStore(source, at, vec4(1));
            }""")
        self.job({"compute": "both.comp", "textures": {"source": "before"}, "target": "copy"},
                 supplied={"before": noise(7)})
        self.refused("render", "job.json", "--out", "copy=copy.npy", naming="stores to source")

    def test_a_vertex_shader_blends_into_several_targets(self) -> None:
        self.write("top.vert", """#version 330
            in vec2 corner; in vec3 unused;
            void main() { gl_Position = vec4(corner, 0, 1); }""")
        self.write("two.frag", """#version 330
            layout(location = 0) out vec4 first; layout(location = 2) out vec4 second;
            void main() { first = vec4(1, 0.5, 0, 0.25); second = vec4(0.125); }""")
        before = noise(7)
        targets = [{"buffer": "mixed", "over": "before", "blend": ["src_alpha", "one_minus_src_alpha"],
                    "color_mask": "rgb"}, None,
                   {"buffer": "less", "clear": [1, 2, 3, 4], "blend": ["one", "one"],
                    "blend_equation": "reverse_subtract"}]
        self.job({"vertex": "top.vert", "fragment": "two.frag", "targets": targets,
                  "attributes": {"corner": [[-4, 0], [4, 0], [0, 8]]}}, supplied={"before": before})
        drawn = np.arange(HEIGHT) < HEIGHT // 2  # NDC y is up, and the first row is the top
        expected = before.copy()
        expected[drawn, :, :3] = 0.75 * before[drawn, :, :3] + [0.25, 0.125, 0]
        assert_array_equal(self.render("mixed"), expected)
        assert_array_equal(self.render("less", *sets("draw.mixed.flip_y=true"))[:, 0],
                           [1, 2, 3, 4] - 0.125 * ~drawn[:, None])

    def test_flags_change_samplers_and_bindings(self) -> None:
        self.job(scale("ramp", "result", 1), supplied={"ramp": np.array([[0, 1]], np.float32)})
        assert_array_equal(self.render("result")[0, :, 0], np.arange(WIDTH) >= WIDTH // 2)
        np.save(self.folder / "other.npy", np.array([[1, 3]], np.float32))
        linear = self.render("result", "--in", "other=other.npy",
                             *sets("file.other.rows=top-first", "texture.source.filter=linear",
                                   "texture.source.buffer=other"))
        assert_allclose(linear[0, :, 0], np.interp((np.arange(WIDTH) + 0.5) / WIDTH, [0.25, 0.75], [1, 3]))

    def test_a_flag_names_a_buffer_by_its_own_key_alone(self) -> None:
        draw = scale("a", "result", 1, name="my_texture.v2", blend=["one", "one"])
        self.job(draw, supplied={"a": noise(1)})
        np.save(self.folder / "under.npy", noise(2))
        flags = sets("draw.my_texture.v2.over=under", "define.over=1/2")  # no buffer's name has a slash
        assert_array_equal(self.render("result", "--in", "under=under.npy", *flags), noise(1) + noise(2))


class Verdicts(DrawTest):
    def test_the_first_wrong_draw_is_named(self) -> None:
        source = noise(8)
        draws = scale("b", "<c>", 2, name="later"), scale("a", "b", 0.5, name="earlier")
        self.job(*draws, supplied={"a": source, "b": source / 2, "<c>": source})
        self.assertEqual(self.etalon_json("verify", "job.json")["buffers"]["<c>"]["sources"], ["b"])
        result = self.etalon_json("verify", "job.json", "--report", "page.html",
                                  *sets("uniform.gain=0.525", "verify.diagnose=false"), status=1)
        self.assertEqual(result["first_failing_pass"], "earlier")
        self.assertNotIn(b"<c>", self.files()["page.html"])
        # What a job supplies of a target is the GPU's, and never the reference.
        assert_array_equal(self.render("b", *sets("uniform.gain=0.25")), source / 4)

    def test_built_in_names_fail_as_any_others_do(self) -> None:
        np.save(self.folder / "mask.npy", np.eye(HEIGHT, WIDTH, dtype=np.uint8) * 255)
        for source, target in ("a", "depth"), ("id", "distance"), ("a b", "position"):
            with self.subTest(target):
                self.job(scale(source, target, 1), supplied={source: noise(17, (5, 7, 4)), target: noise(18)},
                         **({"scene": "cube"} if target == "depth" else {}))
                result = self.etalon_json("verify", "job.json", "--mask=mask.npy", "-o", "a.html", status=1)
                self.assertEqual(result["first_failing_pass"], target)

    def test_blending_over_the_unknown_is_inconclusive(self) -> None:
        self.job(scale("a", "b", 1, blend=["one", "one"]), supplied={"a": noise(19), "b": noise(19)})
        self.assertIn('"over" or "clear"', self.etalon("verify", "job.json", status=2).stdout)
        self.etalon("verify", "job.json", *sets("draw.b.clear=0,0,0,0"))

    def test_only_written_channels_are_judged(self) -> None:
        self.write("scale.frag", SCALE.replace("color = texel * gain", "color.rb = texel.rb * gain"))
        source, actual = noise(9), noise(10)
        actual[..., ::2] = source[..., ::2] / 2
        self.job(scale("a", "b", 0.5), supplied={"a": source, "b": actual})
        self.etalon("verify", "job.json")
        actual[3, 5, 2] += 0.01
        np.save(self.folder / "input1.npy", actual)
        result = self.etalon_json("verify", "job.json", *sets("verify.diagnose=false"), status=1)
        self.assertEqual(result["buffers"]["b"]["outside"], 1)
        self.assertEqual([result["buffers"]["b"]["worst"][key] for key in ("x", "y", "channel")], [5, 3, 2])

    def test_integers_that_no_float_holds_are_judged_exactly(self) -> None:
        self.write("large.frag", """#version 330
            out uvec4 color;
            void main() {
                uvec2 at = uvec2(gl_FragCoord.xy);
                color = uvec4(0x40000000u + (at.x + 32u * at.y) * 0x300000u);
            }""")
        index = np.arange(HEIGHT * WIDTH).reshape(HEIGHT, WIDTH, 1).repeat(4, 2)
        actual = (0x40000000 + index * 0x300000).astype(np.uint32)
        for wrong in 0, 1:
            actual[20, 5, 2] += wrong
            self.job({"fragment": "large.frag", "target": "b"}, supplied={"b": actual},
                     format={"b": "rgba32ui"})
            result = self.etalon_json("verify", "job.json", *sets("verify.diagnose=false"), status=wrong)
            self.assertEqual(result["buffers"]["b"]["outside"], wrong)

    def test_a_range_of_one_channel_of_integers_may_cross_any_power_of_two(self) -> None:
        self.write("near.frag", """#version 330
            out uint number;
            void main() { float x = gl_FragCoord.x; number = uint(x < 1.0 ? sqrt(x * 2.0) * 65536.0 : x); }""")
        actual = np.tile(np.arange(WIDTH, dtype=np.uint32), (HEIGHT, 1))
        for value, outside in (65535, 0), (65536, 0), (65537, HEIGHT):
            actual[:, 0] = value
            self.job({"fragment": "near.frag", "target": "b"}, supplied={"b": actual}, format={"b": "r32ui"})
            result = self.etalon_json("verify", "job.json", *sets("verify.diagnose=false"), status=None)
            self.assertEqual(result["buffers"]["b"]["outside"], outside)

    def test_a_hash_is_inconclusive_and_its_line_is_named(self) -> None:
        self.write("scale.frag", SCALE.replace("color = texel * gain;", """
            float hash = fract(sin(dot(gl_FragCoord.xy, vec2(12.9898, 78.233))) * 43758.5453);
            color = texel * hash * gain;"""))
        self.job(scale("a", "b", 1), supplied={"a": noise(11)}, format={"b": "rgba8"})
        self.render("b")
        result = self.etalon_json("verify", "job.json", "--in", "b=result.npy", status=2)
        self.assertIn("scale.frag:9 a hash", result["buffers"]["b"]["doubt"]["remedy"])

    def test_a_root_of_black_may_be_what_swiftshader_gives(self) -> None:
        self.write("gamma.frag", SCALE.replace("texel * gain", "pow(texel, vec4(gain))"))
        source = noise(17)
        source[3] = 0
        for value, status in (0, 0), (2 ** (-127 * 0.45), 0), (1e-15, 1):
            drawn = np.where(source > 0, source ** 0.45, value).astype(np.float32)
            self.job(scale("a", "b", 0.45, fragment="gamma.frag"), supplied={"a": source, "b": drawn})
            self.etalon("verify", "job.json", status=status)

    def test_audit_gives_the_line_and_the_pixels(self) -> None:
        self.write("unit.frag", SCALE.replace("texel * gain", "vec4(normalize(texel.xyz), gain)"))
        source = noise(12) + 0.5
        source[2:5, 3:10] = 0
        self.job(scale("a", "b", 1), scale("b", "c", 1, fragment="unit.frag"), scale("c", "d", 1),
                 supplied={"a": source})
        result = self.etalon_json("audit", "job.json", "--buffer=b", "--buffer=c", "-o", "marks.npy",
                                  status=1)
        self.assertEqual([[found[key] for key in ("kind", "file", "line", "pixels", "draw")]
                          for found in result["findings"]], [["zero-vector", "unit.frag", 8, 21, "c"]])
        marks = np.load(self.folder / "marks.npy")
        assert_array_equal(marks[..., 0] != marks[..., 1], source[..., 0] == 0)
        self.assertIn("SOUND", self.etalon("audit", "job.json", "--buffer", "b").stdout)
        self.refused("audit", "job.json", "--buffer", "a", naming="no draw writes a")

    def test_explain_gives_variables_by_line(self) -> None:
        source = noise(13)
        self.job(scale("a", "b", 3), supplied={"a": source})
        steps = self.etalon_json("explain", "job.json", "--pixel", "5,7")["buffers"]["b"]["steps"]
        self.assertEqual([[step[key] for key in ("file", "line", "name", "values")] for step in steps],
                         [["scale.frag", 7, "texel", source[7, 5].tolist()],
                          ["scale.frag", 8, "color", (3 * source[7, 5]).tolist()]])

    def test_a_golden_names_the_uniform_that_changed(self) -> None:
        self.job(scale("a", "b", 0.5), supplied={"a": noise(14)})
        self.etalon("suite", ".", "--update")
        self.etalon("suite", ".")
        self.etalon("suite", ".", *sets("file.a.rows=top-first"))
        self.assertIn("draw.b.uniform.gain was 0.5, is 0.25",
                      self.etalon("suite", ".", *sets("uniform.gain=0.25"), status=1).stdout)
        self.job(scale("a", "c", 0.5), supplied={"a": noise(14)})
        self.etalon("suite", ".", "--update")
        self.assertEqual(sorted(self.files("golden/job")), ["c.exr", "record.json"])

    def test_the_example_is_sound_and_notices_a_small_change(self) -> None:
        job = SOURCE / "examples/draws/horizon.json"
        words = [str(job), *sets("size=96x54", "verify.diagnose=false")]
        dumps = [f"{name}={name}.npy" for name in ("position", "normal", "ao")]
        self.etalon("render", *words, *(f"--out={dump}" for dump in dumps))
        self.etalon("audit", *words)
        for radius, verdict in (0.6, "pass"), (0.63, "fail"):
            result = self.etalon_json("verify", *words, *(f"--in={dump}" for dump in dumps),
                                      *sets(f"uniform.radius={radius}"), status=None)
            self.assertEqual(result["buffers"]["ao"]["verdict"], verdict)


class DispatchesOverRegions(DrawTest):
    """verify and explain run only the workgroups that they need."""

    def shader(self, declarations: str, body: str) -> str:
        self.write("own.comp", f"""#version 450
            layout(local_size_x = 8, local_size_y = 8) in; {declarations}
            void main() {{ ivec2 at = ivec2(gl_GlobalInvocationID.xy); {body} }}""")
        return "own.comp"

    def test_ranges_that_hide_a_wrong_uniform_in_every_row_are_doubted(self) -> None:
        shader = self.shader("layout(r32f) uniform image2D image; uniform float gain;", """
            float v = float((at.x * 37 + at.y * 11) % 64) / 64.0;
            imageStore(image, at, vec4(gain * v + 0.1 + ((20000.0 + v * 0.01) - 20000.0)));""")
        self.job({"compute": shader, "uniforms": {"gain": 0.3}, "target": "b"}, size="192x192")
        self.render("b", *sets("uniform.gain=0.315"))
        verdict = self.etalon("verify", "job.json", "--in", "b=result.npy", status=2).stdout
        self.assertIn("gain 5% too large", verdict)

    def test_targets_may_differ_in_size(self) -> None:
        shader = self.shader("layout(r32f) uniform image2D large, small;",
                             "imageStore(large, at, vec4(at.x)); imageStore(small, at, vec4(at.y));")
        rows, columns = np.mgrid[:64, :64].astype(np.float32)
        forms: list[dict[str, Any]] = [{"size": "16x64", "clear": [0, 0, 0, 0]}, {"over": "before"}]
        for small in forms:
            before = {"before": columns[:, :16]} if "over" in small else {}
            self.job({"compute": shader, "targets": {"large": "a", "small": {"buffer": "b", **small}}},
                     supplied={"a": columns + 1, "b": rows[:, :16], **before}, size="64x64")
            buffers = self.etalon_json("verify", "job.json", status=1)["buffers"]
            self.assertEqual([buffers[name]["outside"] for name in "ab"], [64 * 64, 0])

    def test_the_rest_of_a_workgroup_loads_what_the_target_held(self) -> None:
        shader = self.shader("layout(r32f) uniform image2D image; shared float tile[64];", """
            tile[gl_LocalInvocationIndex] = imageLoad(image, at).x; barrier();
            imageStore(image, at, vec4(tile[63u - gl_LocalInvocationIndex]));""")
        before = noise(20, (HEIGHT, WIDTH))
        self.job({"compute": shader, "targets": {"image": {"buffer": "b", "over": "before"}}},
                 supplied={"before": before})
        self.render("b")
        for allow in "typical", "exact":
            pixel = self.etalon_json("explain", "job.json", "--pixel", "10,9", "--in", "b=result.npy",
                                     *sets(f"verify.allow={allow}"))["buffers"]["b"]
            self.assertEqual([pixel[key] for key in ("value", "lower", "upper")], [[before[14, 13]]] * 3)


class BadInput(DrawTest):
    def test_a_wrong_job_is_refused_by_its_cause(self) -> None:
        good = scale("a", "b", 1)
        cases: list[tuple[list[dict[str, Any]], str]] = [
            ([good, scale("b", "a", 1)], "cycle, as a and b"),
            ([good, scale("lit", "ao", 1)], "cycle, as ao, ao_blurred and lit"),
            ([good, scale("a", "b", 1, name="again")], "b is written twice"),
            ([{**good, "over": "b"}], "both reads and writes b"),
            ([scale("a", "../b", 1)], "'../b' cannot name a buffer"),
            ([good] * 41, "limit of 40"),
            ([{**good, "textures": {f"t{i}": f"b{i}" for i in range(41)}}], "limit of 40 named buffers"),
            ([{**good, "uniform": {}}], "the nearest is 'uniforms'"),
            ([{**good, "textures": {"source": {"buffer": "a", "wrap": "tile"}}}], "source: wrap: 'tile'"),
            ([{**good, "blend": ["one"]}], "'blend' must list"),
            ([{**good, "fragment": "absent.frag"}], "absent.frag"),
            ([{**good, "uniforms": {}}], "gain"),
            ([{**good, "uniforms": {"gain": [1, 2]}}], "uniform gain: it takes 1 number, not 2"),
            ([{**good, "uniforms": {"gain": "camera.neer"}}], "the nearest is 'camera.near'"),
            ([{**good, "constants": {"N": 1}}], "no specialisation constant 'N'"),
            ([{**good, "over": "a", "size": "8x8"}], "a is 32x24, but as what lay under b it must be 8x8"),
            ([{**good, "textures": {"source": {"levels": ["a", "a"]}}}], "it must be 16x12"),
            ([{**good, "textures": {"source": "c"}, "over": "a"}], "this needs c, which is not supplied"),
            ([{**good, "textures": {"source": "id"}, "over": "a"}], "id is r32ui, but the shader takes it"),
            ([{"fragment": "scale.frag", "targets": [None, {"buffer": "b", "over": "a"}]}],
             "no output at location 1"),
        ]
        for draws, cause in cases:
            with self.subTest(cause):
                self.job(*draws, supplied={"a": noise(15)})
                self.refused("render", "job.json", "--out", "b=b.npy", naming=cause)
        self.assertNotIn("b.npy", self.files())

    def test_a_missing_uniform_with_no_name_is_given_by_its_address(self) -> None:
        self.write("block.frag", """#version 450
            layout(set = 1, binding = 3) uniform Block { vec4 unused, tint; };
            layout(location = 0) out vec4 color;
            void main() { color = tint; }""")
        subprocess.run(["glslangValidator", "-V", "-g0", "block.frag", "-o", "block.spv"], cwd=self.folder,
                       check=True, capture_output=True)
        self.job({"fragment": "block.spv", "target": "b"})
        self.refused("render", "job.json", "-o", "b.npy", naming="the uniform 1.3+16, which has no value")

    def test_a_misspelt_name_is_reported_with_the_nearest(self) -> None:
        self.job({**scale("a", "b", 1), "uniforms": {"gain": 1, "gian": "absent.txt"}},
                 supplied={"a": noise(16)})
        self.assertIn("warning: draw b: the shader has no uniform 'gian'; the nearest is 'gain'",
                      self.etalon("render", "job.json", "-o", "b.npy").stderr)
        for flag, cause in (("uniform.gian=1", "the nearest is 'gain'"),
                            ("texture.sauce.filter=linear", "no draw lists"),
                            ("draw.c.uniform.gain=1", "no draw that this names"),
                            ("format.c=r8", "unknown key")):
            self.refused("render", "job.json", "-o", "b.npy", *sets(flag), naming=cause)


if __name__ == "__main__":
    unittest.main()
