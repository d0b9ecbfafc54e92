"""The scenes of the cases: jobs over the built-in shapes, and known meshes from the user's folder."""
import json
import math
import random
import struct
import zlib
from pathlib import Path
from typing import Any, Optional, Sequence

import numpy as np

from .programs import Failure, flag_each

Object = dict[str, Any]

MESH_FILES = ("sponza.gltf", "modern_hall.obj", "toycar.gltf", "base_so101.stl",
              "metalroughspheresnotextures.glb")
# Interiors are seen from inside: eye, target, and the field of view in radians.
CAMERAS = {
    "sponza": ("5.497,2.947,-0.351", "4.380,3.005,-0.352", 1.4),
    "modern_hall": ("5.488,2.255,1.170", "4.491,2.240,1.094", 1.3),
}
TEXTURE = "texture.png"
LOOKING_DOWN_Z = {"eye": "0,0.6,4.5", "target": "0,0,0"}


def placed(shape: str, centre: Sequence[float], scale: Sequence[float], turn: float = 0,
           **more: Any) -> Object:
    """`turn` is about y, in degrees."""
    return {"shape": shape, "translate": centre, "scale": scale, "rotate": (0, turn, 0), **more}


def room() -> Object:
    return placed("cube", (0, 1.2, 0), (4, 3, 6), negate_normals=True, outlined=False)


def grid(shape: str, columns: int, rows: int, detail: int) -> list[Object]:
    """It fills the picture, with gaps between the objects."""
    step = 3.4 / rows
    return [placed(shape, ((column - (columns - 1) / 2) * 6 / columns, (row - (rows - 1) / 2) * step, 0),
                   [0.42 * step] * 3, 40 * (row + column), detail=detail)
            for row in range(rows) for column in range(columns)]


def colonnade() -> list[Object]:
    objects = []
    for bay in range(10):
        z = 3.5 - bay
        for x in -1.6, 1.6:
            objects += [placed("cylinder", (x, -0.2, z), (0.2, 1.6, 0.2), detail=64),
                        placed("cube", (x, 1.5, z), (0.3, 0.1, 0.5)),
                        placed("knot", (x * 0.55, -1.4, z), [0.4] * 3, 57 * bay, detail=28)]
    return objects


def heap() -> list[Object]:
    numbers = random.Random(1)
    return [placed(("sphere", "torus", "cube", "cylinder", "knot")[index % 5],
                   [numbers.uniform(-reach, reach) for reach in (2.5, 1.4, 2)],
                   [numbers.uniform(0.1, 0.45) for _ in range(3)], numbers.uniform(0, 360),
                   outlined=index % 3 > 0)
            for index in range(60)]


def textured(cutoff: float = 0, **sampler: Any) -> list[Object]:
    """Three layers that fill the picture."""
    return [placed("sphere", (layer - 1, 0, -3 - layer), (6, 4, 1), detail=40, alpha_cutoff=cutoff,
                   texture={"file": TEXTURE, **sampler})
            for layer in range(3)]


def write_texture(path: Path) -> None:
    """Noise, of which half is cut out in patches."""
    texels = np.random.default_rng(1).integers(0, 256, (1024, 1024, 4), dtype=np.uint8)
    rows, columns = np.mgrid[:1024, :1024]
    texels[..., 3] = np.where(np.sin(columns / 10) + np.sin(rows / 12) > 0, 255, 0)
    chunks = [b"IHDR" + struct.pack(">2I5B", 1024, 1024, 8, 6, 0, 0, 0),
              b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in texels), 0), b"IEND"]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks))


def built_in_scenes() -> dict[str, list[Object]]:
    return {
        "boxes": [placed("cube", (2 * index - 2, -0.9, -index), [0.9] * 3, 30 + 55 * index)
                  for index in range(3)],
        "colonnade": colonnade(),
        "million": grid("knot", 4, 4, 64),
        "one-mesh": [placed("knot", (0, 0, 0), [1.6] * 3, detail=256)],  # of a million triangles
        "sparse": [placed("knot", (0.5, 0, 0), [0.4] * 3)],
        "dense": grid("knot", 14, 8, 6),
        "heap": heap(),
        "texture": textured(),
        "srgb-texture": textured(srgb=True, min_filter="nearest"),
        "cutouts": textured(0.5, srgb=True),
    }


def files_under(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise Failure(f"{folder} is not a folder")
    return sorted(path for path in folder.rglob("*") if path.is_file())


def known_meshes(folder: Optional[Path]) -> dict[str, Path]:
    files = files_under(folder) if folder else []
    return {path.stem.lower(): path for path in files if path.name.lower() in MESH_FILES}


def interior_name(meshes: Optional[Path]) -> str:
    return "sponza" if "sponza" in known_meshes(meshes) else "colonnade"


def mesh_words(mesh: Path) -> list[str]:
    if mesh.stem.lower() not in CAMERAS:
        return [str(mesh.absolute())]
    eye, target, radians = CAMERAS[mesh.stem.lower()]
    return [str(mesh.absolute()), *flag_each("--set", [f"camera.eye={eye}", f"camera.target={target}",
                                                       f"camera.fov={math.degrees(radians):.6g}"])]


def find_scenes(meshes: Optional[Path], folder: Path) -> dict[str, list[str]]:
    """Writes the built-in scenes into `folder`."""
    scenes = {name: mesh_words(path) for name, path in known_meshes(meshes).items()}
    scenes["demo"] = ["demo"]
    write_texture(folder / TEXTURE)
    for name, objects in built_in_scenes().items():
        job = folder / f"{name}.json"
        job.write_text(json.dumps({"camera": LOOKING_DOWN_Z, "scene": {"objects": [room(), *objects]}}))
        scenes[name] = [str(job)]
    return scenes
