"""Every case, in the order in which they run."""
from typing import Optional

from .commands import CompareCase, MemoryCase, ThreadsCase, VerifyCase, WholeCommandCase
from .draws import draw_cases
from .failures import failure_cases
from .frames import FrameCase
from .growth import growth_cases
from .opencv import OpenCvCase, box_blur, distance_transform, gaussian_blur, sobel
from .results import Target
from .testbed import FULL_HD, Case, Size

SHADING = "gbuffer ssao ao_blur lighting"
OUTLINES = "rim hull silhouette blur flood edges composite"
ALL_OUTLINES = "outline=rim,hull,blur,flood,edges"
OUTLINE_BUFFERS = "rim hull silhouette blurred distance edges"
G_BUFFER = "position normal albedo"
EIGHT_LIGHTS = ",".join(f"{index - 4},2,{index % 3},0.1,0.1,0.1,0.09,0.032" for index in range(8))

# For each pass: the scene (None is the interior), the buffers asked for, those supplied, and named settings.
VARIANTS: dict[str, tuple[Optional[str], str, str, dict[str, str]]] = {
    "gbuffer": (None, G_BUFFER, "", {
        "binary32": "format.position=rgba32f format.normal=rgba32f",
        "culled": "raster.cull=back",
        "d24": "format.depth=d24",
        "octahedral": "normal.encoding=octahedral format.normal=rg16_snorm",
        "reversed": "depth.reversed=true depth.range=0..1",
    }),
    "ssao": (None, "ao", "position normal depth", {
        "8-samples": "ssao.samples=8",
        "128-samples": "ssao.samples=128",
        "radius-0.05": "ssao.radius=0.05",
        "radius-3": "ssao.radius=3",
        "sphere": "ssao.shape=sphere",
        "hard-check": "ssao.range_check=hard ssao.power=2.5",
        "no-check-no-bias": "ssao.range_check=none ssao.bias=0",
        "from-depth": "position.source=depth",
        "normal-from-depth": "normal.source=depth",
        "learnopengl": "ssao.normalize=true ssao.background=occludes ssao.noise_precision=float",
        "linear-repeat": "ssao.filter=linear ssao.wrap=repeat ssao.samples=32",
        "drop": "ssao.wrap=drop ssao.clip_depth=true",
        "border": "ssao.wrap=border",
        "fades": "ssao.range_check=fade ssao.range_from=tap ssao.fade=5,20 ssao.contrast=1.2",
        "radius-limit": "ssao.radius_limit=0.1",
        "world": "position.space=world normal.space=world",
        "world-linear": "position.space=world normal.space=world ssao.filter=linear",
        "planar": "normal.source=planar",
    }),
    "ao_blur": (None, "ao_blurred", "ao", {
        "size-2": "ao_blur.size=2",
        "size-9-repeat": "ao_blur.size=9 ao_blur.wrap=repeat",
        "half": "format.ao_blurred=r16f",
        "separable": "ao_blur.draws=xy",
        "separable-half": "ao_blur.draws=yx ao_blur.format=r16f",
    }),
    "lighting": (None, "lit", f"{G_BUFFER} depth ao_blurred", {
        "8-lights": f"lighting.lights={EIGHT_LIGHTS}",
        "from-depth": "position.source=depth",
        "normal-from-depth": "position.source=depth normal.source=depth",
        "half-no-ao": "format.lit=rgba16f lighting.ao=none",
        "world-linear": "position.space=world normal.space=world ssao.filter=linear",
        "planar": "normal.source=planar",
        "half-from-depth": "format.lit=rgba16f position.source=depth normal.source=depth",
        "world": "position.space=world normal.space=world",
        "octahedral": "normal.encoding=octahedral format.normal=rg16_snorm",
        "three-channels": "format.position=rgb32f format.normal=rgb16f",
        "r11g11b10f": "format.lit=r11g11b10f",
        "srgb": "format.lit=rgba8_srgb",
        "srgb-albedo": "format.albedo=rgba8_srgb",
    }),
    "rim": ("dense", "rim", "position normal id", {
        "power": "rim.power=2.5",
        "hard": "rim.softness=0",
        "normal-from-depth": "normal.source=depth",
    }),
    "hull": ("dense", "hull", "depth id", {
        "scale": "hull.mode=scale hull.space=object",
        "baked-world": "hull.normals=baked hull.space=world",
        "stencil": "hull.mask=stencil",
        "always": "hull.visibility=always",
        "width-30": "hull.width=30",
    }),
    "silhouette": ("dense", "silhouette", "depth", {
        "1-sample": "silhouette.samples=1",
        "visible": "silhouette.visibility=visible",
        "r8": "format.silhouette=r8",
    }),
    "blur": ("dense", "blurred", "silhouette", {
        "radius-1": "blur.radius=1",
        "radius-32": "blur.radius=32",
        "box": "blur.kind=box",
        "box-radius-32": "blur.kind=box blur.radius=32",
        "downsample": "blur.downsample=4",
        "half": "format.blurred=rgba16f",
        "srgb": "format.silhouette=rgba8_srgb format.blurred=rgba8_srgb",
    }),
    "flood": ("dense", "distance", "silhouette", {
        "width-1": "flood.width=1",
        "width-63": "flood.width=63",
        "width-1000": "flood.width=1000",
        "separable": "flood.method=separable",
        "jfa+2": "flood.schedule=jfa+2",
        "half-size": "flood.schedule=half-size",
        "snorm16": "format.seeds=rg16_snorm",
        "half-offsets": "format.seeds=rg16f flood.encoding=offset flood.order=own-first flood.border=skip",
    }),
    "edges": ("dense", "edges", f"{G_BUFFER} depth id section", {
        "sobel-3-sources": "edges.operator=sobel edges.sources=depth,normal,color",
        "raw-depth": "edges.sources=depth edges.depth=raw edges.ignore_slopes=false",
        "section": "edges.sources=section",
        "grazing": "edges.grazing=mask edges.ignore_slopes=false",
        "thickness-20": "edges.thickness=20",
        "thickness-200": "edges.thickness=200",
        "stored-luminance": "edges.sources=color edges.albedo=rec709 edges.luminance_format=r8",
    }),
    "composite": ("dense", "final", f"lit {OUTLINE_BUFFERS}", {
        "one-layer": "outline=edges",
        "blur-hard": "outline=blur blur.falloff=hard",
        "flood": "outline=flood flood.falloff=smooth",
        "srgb": "outline=hull format.lit=rgba8_srgb format.final=rgba8_srgb",
        "to-srgb": "outline=hull format.final=rgba8_srgb",
    }),
}


def shading(name: str, scene: str, size: Size = FULL_HD, is_main: bool = False) -> Case:
    return FrameCase(name, scene, SHADING + " total" * is_main, "lit", size=size, is_main=is_main,
                     also_checked=f"{G_BUFFER} ao ao_blurred")


def outlines(name: str, scene: str, size: Size = FULL_HD, is_main: bool = False) -> Case:
    return FrameCase(name, scene, OUTLINES, "final", ALL_OUTLINES, size, is_main=is_main,
                     supplied="position normal depth id lit", also_checked=OUTLINE_BUFFERS)


def variant_cases(interior: str) -> list[Case]:
    return [FrameCase(f"variants/{item}:{name}", scene or interior, item, wanted, settings, supplied=supplied)
            for item, (scene, wanted, supplied, variants) in VARIANTS.items()
            for name, settings in variants.items()]


def opencv_cases(scene: str) -> list[Case]:
    return [
        OpenCvCase(f"opencv/box-8:{scene}", scene, "blur", "silhouette", "blurred",
                   "blur.kind=box blur.radius=8", box_blur(8), tolerance=1, floor=1),
        OpenCvCase(f"opencv/box-64:{scene}", scene, "blur", "silhouette", "blurred",
                   "blur.kind=box blur.radius=64", box_blur(64), tolerance=1, floor=1),
        OpenCvCase(f"opencv/gaussian-8:{scene}", scene, "blur", "silhouette", "blurred",
                   "blur.kind=gaussian blur.radius=8", gaussian_blur(8), tolerance=3, floor=None),
        OpenCvCase(f"opencv/sobel:{scene}", scene, "edges", "depth", "gradient",
                   "edges.operator=sobel edges.sources=depth edges.depth=raw edges.thickness=1", sobel,
                   tolerance=1e-5, floor=1),
        OpenCvCase(f"opencv/distance:{scene}", scene, "flood", "silhouette", "distance",
                   "flood.method=exact format.silhouette=r8 silhouette.samples=1", distance_transform,
                   tolerance=1e-3, floor=2),
    ]


def verify_cases(interior: str) -> list[Case]:
    passes = [
        (interior, "gbuffer", "", f"{G_BUFFER} depth id", ""),
        (interior, "ssao", "position normal", "ao", ""),
        (interior, "ao_blur", "ao", "ao_blurred", ""),
        (interior, "lighting", f"{G_BUFFER} ao_blurred", "lit", ""),
        ("demo", "rim", "position normal id", "rim", ""),
        ("demo", "hull", "depth id", "hull", ""),
        ("demo", "silhouette", "", "silhouette", ""),
        ("demo", "blur", "silhouette", "blurred", ""),
        ("demo", "flood", "silhouette", "distance", ""),
        ("demo", "edges", "position normal depth id", "edges", ""),
        ("demo", "composite", f"lit {OUTLINE_BUFFERS}", "final", ALL_OUTLINES),
        *((scene, "gbuffer", "", f"{G_BUFFER} depth id", "")
          for scene in ("boxes", "million", "modern_hall", "toycar")),
        ("million", "hull", "depth id", "hull", ""),
        ("million", "silhouette", "", "silhouette", ""),
    ]
    return [*(VerifyCase(f"verify/{item}:{scene}", scene, item, inputs, outputs, settings)
              for scene, item, inputs, outputs, settings in passes),
            *(VerifyCase(f"verify/wide-flood:{scene}", scene, "flood", "silhouette", "distance",
                         "flood.width=100") for scene in ("demo", "dense"))]


def held_out_cases() -> list[Case]:
    """Nothing is tuned on these. They show whether the other figures carry over."""
    return [
        shading("held-out/heap-1366x768", "heap", (1366, 768)),
        outlines("held-out/heap-outlines-1366x768", "heap", (1366, 768)),
        shading("held-out/modern-hall-2560x1440", "modern_hall", (2560, 1440)),
        shading("held-out/toy-car-1280x720", "toycar", (1280, 720)),
        outlines("held-out/cad-part-1000x1000", "base_so101", (1000, 1000)),
        FrameCase("held-out/spheres", "metalroughspheresnotextures", "gbuffer", G_BUFFER),
    ]


def all_cases(interior: str) -> list[Case]:
    """`interior` is Sponza, or the built-in scene that stands in for it."""
    small, large = (64, 64), (3840, 2160)
    return [
        shading(f"headline/{interior}", interior, is_main=True),
        outlines("headline/demo", "demo", is_main=True),
        shading("scenes/large-triangles", "boxes"),
        FrameCase("scenes/million-triangles", "million", "gbuffer hull silhouette",
                  f"{G_BUFFER} hull silhouette"),
        FrameCase("scenes/depth-only", interior, "gbuffer", "depth"),
        FrameCase("scenes/texture", "texture", "gbuffer", G_BUFFER),
        FrameCase("scenes/srgb-texture", "srgb-texture", "gbuffer", G_BUFFER),
        FrameCase("scenes/cutouts", "cutouts", "gbuffer hull silhouette", f"{G_BUFFER} hull silhouette"),
        outlines("scenes/sparse", "sparse"),
        outlines("scenes/dense", "dense"),
        shading("sizes/boxes-64x64", "boxes", small),
        shading(f"sizes/{interior}-64x64", interior, small),
        outlines("sizes/demo-64x64", "demo", small),
        shading(f"sizes/{interior}-3840x2160", interior, large),
        outlines("sizes/demo-3840x2160", "demo", large),
        *variant_cases(interior),
        FrameCase("variants/ssao:half-size", interior, "ssao ao_blur lighting", "lit",
                  "ssao.size=HALF lighting.ao_filter=linear", supplied=G_BUFFER),
        FrameCase("variants/ssao:orthographic", interior, "ssao", "ao", "camera.ortho_height=5",
                  supplied="position normal"),
        FrameCase("variants/hull:baked-million", "million", "hull", "hull", "hull.normals=baked",
                  supplied="depth id"),
        FrameCase("variants/hull:baked-one-mesh", "one-mesh", "hull", "hull", "hull.normals=baked",
                  supplied="depth id"),
        *opencv_cases("sparse"),
        *opencv_cases("dense"),
        CompareCase("idiff/png-equal", interior, "final", "png", ""),
        CompareCase("idiff/png-different", interior, "final", "png", "ssao.radius=0.4"),
        CompareCase("idiff/exr-different", interior, "position", "exr", "camera.near=2"),
        WholeCommandCase(f"commands/{interior}", interior, FULL_HD, Target("speedup", 3)),
        WholeCommandCase("commands/demo-64x64", "demo", small, Target("value", 30)),
        MemoryCase(f"memory/{interior}", interior),
        ThreadsCase(f"threads/{interior}", interior, "gbuffer ssao", 1.8),
        ThreadsCase("threads/boxes-64x64", "boxes", SHADING, 0.95, small),  # level, but for noise
        *verify_cases(interior),
        *draw_cases(interior),
        *failure_cases(interior),
        *growth_cases(),
        *held_out_cases(),
    ]
