"""Inputs whose size is one number. Each function writes one into a folder, and gives the commands that take it."""
import json
import math
import struct
import zlib
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from .programs import Pixels

Commands = dict[str, list[str]]  # by name, in the order in which they must run
Json = dict[str, Any]

SMALL = 160 * 90  # pixels
HEAD = "#version 330\nuniform sampler2D picture;\nin vec2 uv;\nout vec4 color;\n"
BLUR = HEAD + """void main() {
    vec4 sum = vec4(0);
    for (int i = 0; i < TAPS; i++)
        sum += texture(picture, uv + vec2(i % 5 - 2, i / 5 % 5 - 2) / vec2(textureSize(picture, 0)));
    color = sum / float(TAPS);
}"""
TILES = Path(__file__).resolve().parents[1] / "draws/tiles.comp"


def sides(pixels: int) -> tuple[int, int]:
    width = round(math.sqrt(pixels * 16 / 9))
    return width, max(pixels // width, 1)


def size_text(pixels: int) -> str:
    return "{}x{}".format(*sides(pixels))


def picture(pixels: int) -> Pixels:
    """Waves with a little noise, in four channels of bytes."""
    y, x, channel = np.ogrid[:sides(pixels)[1], :sides(pixels)[0], :4]
    waves = 120 + 100 * np.sin(x / 37 + channel) * np.cos(y / 23)
    return np.asarray(waves + np.random.default_rng(1).integers(0, 8, waves.shape, np.uint8), np.uint8)


def write_json(path: Path, value: Json) -> str:
    path.write_text(json.dumps(value))
    return str(path)


def draw_job(folder: Path, draws: Sequence[Json], pixels: int = SMALL) -> Commands:
    """A draw reads `picture` and writes `result`, unless it says otherwise."""
    np.save(folder / "picture.npy", picture(pixels))
    draws = [{"textures": {"picture": "picture"}, "target": "result", **draw} for draw in draws]
    read = {buffer for draw in draws for buffer in draw["textures"].values()}
    written = [draw["target"] for draw in draws]
    job = write_json(folder / "job.json", {
        "size": size_text(pixels), "draws": draws, "in": dict.fromkeys(read - set(written), "picture.npy"),
        "format": dict.fromkeys(written, "rgba8")})
    files = [f"{buffer}={folder / buffer}.npy" for buffer in written]
    return {"render": ["render", job, *(word for file in files for word in ("--out", file))],
            "verify": ["verify", job, *(word for file in files for word in ("--in", file))],
            "audit": ["audit", job]}


def blur(taps: int) -> Json:
    return {"fragment": {"source": BLUR}, "defines": {"TAPS": taps}}


def draw_pixels(folder: Path, count: int) -> Commands:
    return draw_job(folder, [blur(25)], count)


def loop_turns(folder: Path, count: int) -> Commands:
    return draw_job(folder, [blur(count)])


def draws(folder: Path, count: int) -> Commands:
    return draw_job(folder, [{**blur(25 + i), "textures": {"picture": f"step{i}"}, "target": f"step{i + 1}"}
                             for i in range(count)])


def statements(folder: Path, count: int) -> Commands:
    """Each declares a variable, and every fourth has a branch and a call."""
    lines = [f"vec4 v{i + 1} = v{i} * 0.5 + texel * {i % 7 / 16};" +
             f" if (uv.x > {(i % 16 + 0.99) / 16}) v{i + 1} = fade(v{i + 1});" * (i % 4 == 0) for i in range(count)]
    source = "\n".join([HEAD, "vec4 fade(vec4 v) { return 0.9 * v; }",
                        "void main() { vec4 texel = texture(picture, uv), v0 = texel;", *lines,
                        f"color = v{count}; }}"])
    return draw_job(folder, [{"fragment": {"source": source}}])


def uniforms(folder: Path, count: int) -> Commands:
    source = HEAD + f"""struct Light {{ float gain, lift; }};
        uniform Light lights[{count // 2}];
        void main() {{
            color = texture(picture, uv);
            for (int i = 0; i < lights.length(); i++)
                color = color * lights[i].gain + lights[i].lift;
        }}"""
    lights = [{"gain": 1 - 0.5 / count, "lift": i % 10 / 100 / count} for i in range(count // 2)]
    return draw_job(folder, [{"fragment": {"source": source}, "uniforms": {"lights": lights}}])


def table_rows(folder: Path, count: int) -> Commands:
    source = HEAD + f"""uniform vec4 palette[{count}];
        void main() {{ color = palette[(int(gl_FragCoord.y) * 160 + int(gl_FragCoord.x)) % {count}]; }}"""
    rows = ",\n".join(f"vec4({i / count:.6f}, 0.25, {i % 97 / 97:.6f}, 1.0)" for i in range(count))
    (folder / "palette.txt").write_text(f"const vec4 palette[] = {{{rows}}};")
    return draw_job(folder, [{"fragment": {"source": source}, "uniforms": {"palette": "palette.txt"}}])


def buffers(folder: Path, count: int) -> Commands:
    terms = " + ".join(f"texture(layers[{i}], uv)" for i in range(count))
    source = HEAD + f"uniform sampler2D layers[{count}];\nvoid main() {{ color = ({terms}) / {count}.0; }}"
    textures = {f"layers[{i}]": f"layer{i}" for i in range(count)}
    return draw_job(folder, [{"fragment": {"source": source}, "textures": textures}], 16 * SMALL)


def triangles(folder: Path, count: int) -> Commands:
    """A grid that covers the target."""
    side = max(math.isqrt(count // 2), 1)
    corners = [[(column + x) / side, (row + y) / side] for row in range(side) for column in range(side)
               for x, y in ((0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1))]
    vertex = "#version 330\nin vec2 at; out vec2 uv; void main() { uv = at; gl_Position = vec4(2. * at - 1., 0, 1); }"
    return draw_job(folder, [{**blur(1), "vertex": {"source": vertex}, "attributes": {"at": corners}}], 64 * SMALL)


def workgroups(folder: Path, count: int) -> Commands:
    return draw_job(folder, [{"compute": str(TILES), "textures": {"positions": "picture"}}], 64 * count)


def capture(folder: Path, recorded: int, skipped: int, pixels: int) -> Commands:
    """As the WebGL recorder and the RenderDoc script write one."""
    shader, image = BLUR.replace("TAPS", "1").encode(), picture(pixels)
    files = [{"kind": "glsl", "offset": 0, "bytes": len(shader)},
             {"kind": "image", "offset": len(shader), "bytes": image.size, "format": "rgba8",
              "width": image.shape[1], "height": image.shape[0]}]
    draw = {"fragment": 0, "textures": {"picture": {"levels": [1]}}, "targets": [{"image": 1}]}
    events = [{"event": event, "name": "copy", **(draw if event >= skipped else {"skipped": "it draws a mesh"})}
              for event in range(skipped + recorded)]
    index = json.dumps({"device": "none", "preset": "opengl", "files": files, "draws": events})
    (folder / "frame.etcap").write_bytes(f"etalon capture 1\n{index}\n".encode() + shader + image.tobytes())
    return {"import": ["import", str(folder / "frame.etcap"), "-o", str(folder / "frame")]}


def captured_draws(folder: Path, count: int) -> Commands:
    return capture(folder, count, 0, 64)


def captured_calls(folder: Path, count: int) -> Commands:
    return capture(folder, 1, count, 64)


def captured_pixels(folder: Path, count: int) -> Commands:
    return capture(folder, 4, 0, count)


class Gltf:
    """A document whose buffer grows with each accessor."""

    def __init__(self) -> None:
        self.bytes = bytearray()
        self.lists: dict[str, list[Json]] = {}

    def add(self, kind: str, **item: Any) -> int:
        self.lists.setdefault(kind, []).append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes) -> int:
        self.bytes += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=len(self.bytes) - len(data) - -len(data) % 4,
                        byteLength=len(data))

    def accessor(self, rows: Any, dtype: type = np.float32, **more: Any) -> int:
        array: Pixels = np.array(rows, dtype)
        return self.add("accessors", bufferView=self.view(array.tobytes()), count=len(array),
                        componentType=5126 if dtype is np.float32 else 5123, type=f"VEC{array.shape[1]}", **more)

    def triangle(self, **more: Any) -> int:
        return self.accessor([[0, 0, 0], [1, 0, 0], [0, 1, 0]], **more)

    def place(self, mesh: int, **more: Any) -> int:
        number = len(self.lists.get("nodes", ()))
        return self.add("nodes", mesh=mesh, name=f"node {number}", translation=[number % 97, number % 89, 0], **more)

    def render(self, folder: Path) -> Commands:
        (folder / "scene.bin").write_bytes(self.bytes)
        scene = write_json(folder / "scene.gltf", {
            "asset": {"version": "2.0"}, "buffers": [{"uri": "scene.bin", "byteLength": len(self.bytes)}],
            "scenes": [{"nodes": list(range(len(self.lists["nodes"])))}], **self.lists})
        return {"render": ["render", scene, "--set", f"size={size_text(SMALL)}", "-o", str(folder / "scene.png")]}


def png(image: Pixels) -> bytes:
    rows = np.pad(image.reshape(len(image), -1), ((0, 0), (1, 0)))  # each starts with its filter, which is none
    chunks = (b"IHDR" + struct.pack(">2I5B", image.shape[1], image.shape[0], 8, 6, 0, 0, 0),
              b"IDAT" + zlib.compress(rows.tobytes(), 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)


def gltf_nodes(folder: Path, count: int) -> Commands:
    file = Gltf()
    mesh = file.add("meshes", primitives=[{"attributes": {"POSITION": file.triangle()}}])
    for _ in range(count):
        file.place(mesh)
    return file.render(folder)


def gltf_materials(folder: Path, count: int) -> Commands:
    """Each has its own mesh, texture and image."""
    file, image = Gltf(), png(picture(256))
    attributes = {"POSITION": file.triangle(), "TEXCOORD_0": file.accessor([[0, 0], [1, 0], [0, 1]])}
    for _ in range(count):
        texture = file.add("textures", source=file.add("images", bufferView=file.view(image), mimeType="image/png"))
        material = file.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
        file.place(file.add("meshes", primitives=[{"attributes": attributes, "material": material}]))
    return file.render(folder)


def gltf_skins(folder: Path, count: int) -> Commands:
    """Each poses one mesh, whose morph target is a sparse accessor."""
    file = Gltf()
    attributes = {"POSITION": file.triangle(), "JOINTS_0": file.accessor([[0, 1, 0, 0]] * 3, np.uint16),
                  "WEIGHTS_0": file.accessor([[0.5, 0.5, 0, 0]] * 3)}
    for number in range(count):
        target = file.triangle(sparse={
            "count": 1, "indices": {"bufferView": file.view(bytes([number % 3])), "componentType": 5121},
            "values": {"bufferView": file.view(struct.pack("<3f", 0, 0, 1))}})
        mesh = file.add("meshes", primitives=[{"attributes": attributes, "targets": [{"POSITION": target}]}],
                        weights=[0.5])
        file.place(mesh, skin=file.add("skins", joints=[number, number // 2]))
    return file.render(folder)


def image_pixels(folder: Path, count: int) -> Commands:
    """Each kind of file is written from the one before."""
    image = picture(count)
    masks = 0xff, 0xff00, 0xff0000, 0xff000000
    header = struct.pack("<4s7I44x8I20x", b"DDS ", 124, 0x100f, *image.shape[:2], image[0].size, 0, 0, 32, 0x41, 0,
                         32, *masks)
    (folder / "picture.dds").write_bytes(header + image.tobytes())
    kinds = "dds", "png", "exr", "npy", "pfm"
    return {f"{old} to {new}": ["render", "--set", f"size={size_text(count)}", "--in", f"lit={folder}/picture.{old}",
                                "--out", f"lit={folder}/picture.{new}",
                                *("--set", "file.lit.channels=R,G,B") * (new == "pfm")]
            for old, new in zip(kinds, kinds[1:])}


def report_pixels(folder: Path, count: int) -> Commands:
    commands = draw_job(folder, [blur(1)], count)
    return {"render": commands["render"], "page": [*commands["verify"], "--report", str(folder / "page.html")]}


def suite_cases(folder: Path, count: int) -> Commands:
    """Every case fails in the second run, so the page has pictures of each."""
    for number in range(count):
        write_json(folder / f"case{number}.json", {"size": "64x36", "camera": {"fov": 30 + number / count}})
    return {"update": ["suite", str(folder), "--update"],
            "page": ["suite", str(folder), "--set", "ssao.radius=0.3", "--html", str(folder / "index.html"),
                     "--junit", str(folder / "results.xml")]}


def python_calls(folder: Path, count: int) -> Commands:
    return {"render": ["-c", f"import etalon\nfor _ in range({count}): etalon.render(settings={{'size': '16x9'}})"]}


def python_pixels(folder: Path, count: int) -> Commands:
    np.save(folder / "ao.npy", picture(count)[..., 0])
    return {"verify": ["-c", f"""import etalon, numpy, sys
inputs, settings = {{"ao": numpy.load(sys.argv[1])}}, {{"size": "{size_text(count)}"}}
inputs.update(etalon.render(buffers="ao_blurred", inputs=inputs, settings=settings))
assert etalon.verify(inputs=inputs, settings=settings)""", str(folder / "ao.npy")]}
