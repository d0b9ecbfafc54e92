# The libraries and the programs. The lists of sources come first, and the rules after them.

# A pass's formula, NAME.c, stands for its row in NAME_pass.c too.
formula_passes = \
	src/pass/ao_blur/ao_blur.c \
	src/pass/blur/blur.c \
	src/pass/composite/composite.c \
	src/pass/edges/edges.c \
	src/pass/lighting/lighting.c \
	src/pass/rim/rim.c \
	src/pass/ssao/ssao.c

# Compiled for each instruction set: on exact values, on ranges, or on both.
vector_sources = \
	src/check/compare/scan_kernel.c \
	src/check/verify/judge.c \
	src/image/pixels.c \
	src/pass/blur/blur_box.c \
	src/pass/flood/flood.c src/pass/flood/flood_exact_fast.c src/pass/flood/flood_fast.c \
	src/pass/gbuffer/albedo.c src/pass/gbuffer/gbuffer.c src/pass/gbuffer/gbuffer_fast.c \
	src/pass/hull/hull.c src/pass/hull/hull_fast.c \
	src/pass/lighting/lighting_estimate.c \
	src/pass/silhouette/silhouette.c src/pass/silhouette/silhouette_fast.c \
	src/pass/surface_run.c \
	src/raster/bake.c src/raster/bin.c src/raster/cover.c src/raster/cover_fast.c src/raster/planes.c \
	src/raster/shaded.c src/raster/tile.c
range_sources = \
	src/check/geometry/bins.c src/check/geometry/candidates.c src/check/geometry/depth_test.c \
	src/check/geometry/fragment_shader.c src/check/geometry/geometry.c src/check/geometry/passes.c \
	src/check/geometry/pixels.c src/check/geometry/triangle_setup.c src/check/geometry/vertex_error.c \
	src/pass/lighting/lighting_range_fast.c \
	src/pass/surface_range.c \
	src/pass/flood/flood_range.c src/pass/flood/flood_range_fast.c \
	src/shader/doubts.c
formula_sources = \
	src/pass/surface_differences.c \
	src/pass/lighting/lighting_fast.c \
	src/shader/compute.c src/shader/fragment.c src/shader/lookup.c src/shader/machine.c src/shader/sum.c \
	src/shader/texels.c src/shader/texels_fast.c src/shader/vertex.c src/shader/worker.c
# Like those, but not for the scalar variant, which takes no shortcut.
shortcut_sources = \
	src/pass/ao_blur/ao_blur_fast.c \
	src/pass/blur/blur_fast.c \
	src/pass/composite/composite_fast.c \
	src/pass/edges/edges_fast.c \
	src/pass/rim/rim_fast.c \
	src/pass/ssao/ssao_fast.c src/pass/ssao/ssao_groups.c src/pass/ssao/ssao_planes.c src/pass/ssao/ssao_prune.c \
	src/pass/ssao/ssao_sieve.c src/pass/ssao/ssao_space.c src/pass/ssao/ssao_taps.c src/pass/ssao/ssao_windows.c

# The rest of libetalon.
core_sources = \
	src/base/context.c src/base/float_mode.c src/base/isa.c src/base/memory.c src/base/status.c \
	src/base/text.c \
	src/check/compare/compare.c src/check/compare/heat_map.c src/check/compare/scan.c \
	src/check/compare/steps.c \
	src/check/diagnose/diagnose.c src/check/diagnose/guess.c src/check/diagnose/guess_camera.c \
	src/check/diagnose/guess_draw_state.c src/check/diagnose/guess_images.c \
	src/check/diagnose/guess_numbers.c src/check/diagnose/guess_outlines.c src/check/diagnose/guess_ports.c \
	src/check/diagnose/guess_scene.c src/check/diagnose/guess_settings.c src/check/diagnose/guess_ssao.c \
	src/check/diagnose/guess_uniforms.c src/check/diagnose/reach.c src/check/diagnose/search.c \
	src/check/diagnose/survey.c src/check/diagnose/thinning.c src/check/diagnose/transform.c src/check/diagnose/trial.c \
	src/check/diagnose/work.c \
	src/check/geometry/hull_tears.c \
	src/check/verify/audit.c src/check/verify/doubt.c src/check/verify/doubt_draws.c \
	src/check/verify/explain.c src/check/verify/inspect.c src/check/verify/mask.c src/check/verify/pattern.c \
	src/check/verify/probes.c src/check/verify/ranges.c src/check/verify/regions.c \
	src/check/verify/uniforms.c src/check/verify/verify.c \
	src/draw/link.c src/draw/names.c src/draw/pass.c src/draw/uniforms.c \
	src/frame/call.c src/frame/direct.c src/frame/frame.c src/frame/graph.c src/frame/idle.c \
	src/frame/plan.c src/frame/supplied.c \
	src/image/format.c src/image/image.c src/image/texel.c \
	src/pass/allowance.c src/pass/draw.c src/pass/outline.c src/pass/regions.c src/pass/tiles.c \
	src/pass/flood/flood_pass.c src/pass/flood/schedule.c src/pass/flood/seed_sets.c \
	src/pass/gbuffer/gbuffer_pass.c \
	src/pass/hull/hull_pass.c \
	src/pass/silhouette/silhouette_pass.c \
	src/pass/ssao/ssao_tables.c src/pass/ssao/ssao_ties.c \
	src/raster/bake_kept.c src/raster/clip.c src/raster/raster.c src/raster/scene.c \
	src/settings/buffers.c src/settings/camera.c src/settings/check.c src/settings/check_draw.c \
	src/settings/defaults.c src/settings/draws.c src/settings/parse.c src/settings/scene.c \
	src/settings/settings.c src/settings/table.c src/settings/text.c \
	src/shader/arithmetic.c src/shader/audit.c src/shader/blocks.c src/shader/composite.c \
	src/shader/control.c src/shader/glsl.c src/shader/graph.c src/shader/images.c src/shader/memory.c \
	src/shader/module.c src/shader/motion.c src/shader/pipeline.c src/shader/reflect.c src/shader/schedule.c \
	src/shader/translate.c src/shader/triangles.c src/shader/workspace.c

# libetalon-io.
io_sources = \
	src/io/file.c src/io/json.c src/io/outputs.c src/io/reach.c src/io/scanner.c src/io/table.c \
	src/io/table_text.c \
	src/io/image/channels.c src/io/image/codec.c src/io/image/dds.c src/io/image/dds_pixel.c \
	src/io/image/exr.c src/io/image/ndarray.c src/io/image/npy.c src/io/image/pfm.c src/io/image/picture.c \
	src/io/image/png_read.c src/io/image/png_write.c src/io/image/raw.c src/io/image/read.c \
	src/io/image/texture.c src/io/image/write.c \
	src/io/job/arrays.c src/io/job/draw_flags.c src/io/job/draw_images.c src/io/job/draw_values.c \
	src/io/job/draws.c src/io/job/job.c src/io/job/job_file.c src/io/job/objects.c src/io/job/raw_mesh.c \
	src/io/job/scene.c src/io/job/stage.c src/io/job/values.c \
	src/io/mesh/gltf.c src/io/mesh/gltf_accessor.c src/io/mesh/gltf_attribute.c src/io/mesh/gltf_buffer.c \
	src/io/mesh/gltf_material.c src/io/mesh/gltf_mesh.c src/io/mesh/gltf_meshopt.c src/io/mesh/gltf_scene.c \
	src/io/mesh/gltf_skin.c src/io/mesh/mesh.c src/io/mesh/model.c src/io/mesh/mtl.c src/io/mesh/obj.c \
	src/io/mesh/ply.c src/io/mesh/read.c src/io/mesh/shapes.c src/io/mesh/stl.c src/io/mesh/transform.c \
	src/io/report/audit.c src/io/report/compare.c src/io/report/comparison.c src/io/report/explanation.c \
	src/io/report/pixel_values.c src/io/report/report.c src/io/report/verdict_json.c \
	src/io/report/verdict_page.c src/io/report/verdict_text.c src/io/report/verification.c \
	src/io/shader/compile.c src/io/shader/dialect.c src/io/shader/restore.c src/io/shader/sources.c \
	src/io/shader/tools.c \
	src/io/text/documents.c src/io/text/markup.c src/io/text/page.c

# What etalon shares with etalon-gl, and the commands of each.
cli_sources = \
	src/cli/arguments.c src/cli/bench.c src/cli/console.c src/cli/help.c src/cli/job_arguments.c \
	src/cli/process.c src/cli/program.c src/cli/render.c src/cli/setting_text.c \
	src/cli/store/folder.c \
	src/twin/draws.c src/twin/source.c
command_sources = \
	src/cli/audit.c src/cli/compare.c src/cli/cpu_renderer.c src/cli/etalon.c src/cli/explain.c \
	src/cli/export.c src/cli/import.c src/cli/suite.c src/cli/verify.c \
	src/cli/capture/capture.c src/cli/capture/job.c src/cli/capture/renderdoc.c \
	src/cli/fixture/draws.c src/cli/fixture/fixture.c src/cli/fixture/scene.c src/cli/fixture/user_draws.c \
	src/cli/fixture/writer.c \
	src/cli/store/bundle.c src/cli/store/draw_json.c src/cli/store/stored.c \
	src/cli/suite/case.c src/cli/suite/discover.c src/cli/suite/golden.c src/cli/suite/golden_case.c \
	src/cli/suite/index.c src/cli/suite/results.c src/cli/suite/run.c src/cli/suite/verify_case.c
gl_sources = \
	src/gl/backend.c src/gl/context.c src/gl/draw.c src/gl/program.c src/gl/renderer.c src/gl/scene.c \
	src/gl/texture.c src/gl/user_draw.c src/gl/user_inputs.c \
	src/gl/selftest/command.c src/gl/selftest/frames.c src/gl/selftest/lab.c \
	src/gl/selftest/probe_arithmetic.c src/gl/selftest/probe_samplers.c src/gl/selftest/probe_targets.c \
	src/gl/selftest/rows.c
manual_sources = \
	src/cli/manual/completion.c src/cli/manual/main.c src/cli/manual/man_page.c \
	src/cli/manual/reference_page.c

EXTRA_DIST += $(srcdir)/src/*/*.h $(srcdir)/src/*/*/*.h $(tables) $(twins) src/cli/manual/completion.bash
tables = $(srcdir)/src/*/*.def $(srcdir)/src/*/*.def $(srcdir)/src/*/*/*.def
twins = $(srcdir)/src/pass/*.glsl $(srcdir)/src/pass/*.vert $(srcdir)/src/pass/*/*.glsl \
	$(srcdir)/src/pass/*/*.vert $(srcdir)/src/pass/*/*.frag

pkginclude_HEADERS = include/etalon/arrays.h include/etalon/report.h \
	include/etalon/compare.h include/etalon/draw.h include/etalon/etalon.h include/etalon/image.h \
	include/etalon/image_files.h include/etalon/model.h include/etalon/scene.h include/etalon/settings.h \
	include/etalon/verify.h
nodist_pkginclude_HEADERS = include/etalon/buffers.h
BUILT_SOURCES = include/etalon/buffers.h
CLEANFILES += include/etalon/buffers.h
EXTRA_DIST += include/etalon/buffers.h.in
include/etalon/buffers.h: scripts/gather-passes include/etalon/buffers.h.in $(tables) $(srcdir)/src/pass/*/settings.h
	$(AM_V_GEN)$(MKDIR_P) include/etalon && $(SHELL) $(srcdir)/scripts/gather-passes $(srcdir) >$@.tmp && mv $@.tmp $@

# Each variant compiles the same kernels with its own flags. lane/variant.h reads the macros.
scalar_kernels = $(formula_passes) $(formula_sources) $(vector_sources)
exact_kernels = $(scalar_kernels) $(shortcut_sources)
range_kernels = $(formula_passes) $(formula_sources) $(range_sources) $(shortcut_sources)
exact_variants = libscalar.la libbaseline.la
range_variants = libbaseline_range.la

libscalar_la_SOURCES = $(scalar_kernels)
libscalar_la_CFLAGS = $(cold_cflags) -DET_LANES=1
libbaseline_la_SOURCES = $(exact_kernels)
libbaseline_la_CFLAGS = $(AM_CFLAGS) -DET_LANES=4
libbaseline_range_la_SOURCES = $(range_kernels)
# check/geometry/double4.h says why gcc's notes on the ABI do not apply. No pragma silences them.
libbaseline_range_la_CFLAGS = $(libbaseline_la_CFLAGS) -DET_RANGE=1 -Wno-psabi

if WITH_AVX2
avx2_flags = -mavx2 -mfma -mf16c
BUILT_SOURCES += intrinsics/avx2.h
exact_variants += libavx2.la
range_variants += libavx2_range.la
libavx2_la_SOURCES = $(exact_kernels)
libavx2_la_CFLAGS = $(AM_CFLAGS) $(avx2_flags) -DET_LANES=8 -include intrinsics/avx2.h
libavx2_range_la_SOURCES = $(range_kernels)
libavx2_range_la_CFLAGS = $(libavx2_la_CFLAGS) -DET_RANGE=1
endif

if WITH_AVX512
avx512_flags = -mfma -mf16c -mavx512f -mavx512bw -mavx512dq -mavx512vl
BUILT_SOURCES += intrinsics/avx512.h
exact_variants += libavx512.la
range_variants += libavx512_range.la
libavx512_la_SOURCES = $(exact_kernels)
libavx512_la_CFLAGS = $(AM_CFLAGS) $(avx512_flags) -DET_LANES=16 -include intrinsics/avx512.h
libavx512_range_la_SOURCES = $(range_kernels)
libavx512_range_la_CFLAGS = $(libavx512_la_CFLAGS) -DET_RANGE=1
endif

# Parsing <immintrin.h> is a third of the time that gcc takes over a kernel, so that is done once.
write_intrinsics = $(MKDIR_P) intrinsics && printf '\043include <immintrin.h>\n' >$@
if PRECOMPILE
precompile = $(COMPILE) -fPIC -x c-header $@ -o $@.gch
else
precompile = :
endif
intrinsics/avx2.h:
	$(AM_V_GEN)$(write_intrinsics) && $(precompile) $(avx2_flags)
intrinsics/avx512.h:
	$(AM_V_GEN)$(write_intrinsics) && $(precompile) $(avx512_flags)
CLEANFILES += intrinsics/*

noinst_LTLIBRARIES = $(range_variants) $(exact_variants) libcore.la
libcore_la_SOURCES = $(core_sources) $(formula_passes:.c=_pass.c)
nodist_libcore_la_SOURCES = spirv_names.c
libcore_la_DEPENDENCIES = $(range_variants) $(exact_variants)
libcore_la_LIBADD = $(libcore_la_DEPENDENCIES) -lm

spirv_names.c: scripts/spirv-names
	$(AM_V_GEN)$(SHELL) $(srcdir)/scripts/spirv-names $(CC) $(CPPFLAGS) >$@.tmp && mv $@.tmp $@
CLEANFILES += spirv_names.c

# current:revision:age, by libtool's rules. A new field in et_settings changes the interface.
library_ldflags = -version-info 1:0:0 -no-undefined
pkgconfigdir = $(libdir)/pkgconfig

lib_LTLIBRARIES = libetalon.la
libetalon_la_SOURCES =
libetalon_la_LIBADD = libcore.la
libetalon_la_LIBTOOLFLAGS =
libetalon_la_LDFLAGS = $(library_ldflags)
pkgconfig_DATA = etalon.pc

if WITH_IO
io_cppflags = $(AM_CPPFLAGS) $(IO_CFLAGS) $(EXR_CFLAGS)

noinst_LTLIBRARIES += libio.la
libio_la_SOURCES = $(io_sources)
nodist_libio_la_SOURCES = embedded_files.c
libio_la_CPPFLAGS = $(io_cppflags)
libio_la_LIBADD = $(IO_LIBS) $(EXR_LIBS)

embedded_files = $(twins) $(srcdir)/data/conformance/*/*.* \
	$(srcdir)/data/scenes/demo.json $(srcdir)/data/report/* \
	$(srcdir)/data/webgl/etalon-record.js $(srcdir)/data/renderdoc/etalon_renderdoc.py
dist_pkgdata_DATA = data/webgl/etalon-record.js data/renderdoc/etalon_renderdoc.py
embedded_files.c: $(embedded_files) scripts/embed
	$(AM_V_GEN)$(SHELL) $(srcdir)/scripts/embed $(embedded_files) >$@.tmp && mv $@.tmp $@
CLEANFILES += embedded_files.c

lib_LTLIBRARIES += libetalon-io.la
libetalon_io_la_SOURCES =
# The readers of jobs call internals of the core, which libetalon does not export. The core keeps no state, so this
# library has a hidden copy.
libetalon_io_la_LIBADD = libio.la libcore.la
libetalon_io_la_LIBTOOLFLAGS =
libetalon_io_la_LDFLAGS = $(library_ldflags) -Wl,--exclude-libs,libcore.a
pkgconfig_DATA += etalon-io.pc

# The libraries are linked in, not loaded: the programs start sooner, and run from the build folder.
cli_libraries = libcli.la libio.la libcore.la
noinst_LTLIBRARIES += libcli.la libcommands.la
libcli_la_SOURCES = $(cli_sources)
libcli_la_CPPFLAGS = $(io_cppflags)
libcli_la_CFLAGS = $(cold_cflags)
libcommands_la_SOURCES = $(command_sources)
libcommands_la_CPPFLAGS = $(io_cppflags)
libcommands_la_CFLAGS = $(cold_cflags)

bin_PROGRAMS += etalon
etalon_SOURCES = src/cli/main.c
etalon_CPPFLAGS = $(io_cppflags)
etalon_LDADD = libcommands.la $(cli_libraries)

goldens: etalon$(EXEEXT)
	./etalon suite $(srcdir)/data/conformance --update --quiet

if WITH_GL
noinst_LTLIBRARIES += libglrunner.la
libglrunner_la_SOURCES = $(gl_sources)
libglrunner_la_CPPFLAGS = $(io_cppflags) $(GL_CFLAGS)
# libepoxy loads EGL itself, once the driver has been chosen.
libglrunner_la_LIBADD = $(GL_LIBS:-lEGL=) -ldl

bin_PROGRAMS += etalon-gl
etalon_gl_SOURCES = src/gl/main.c
etalon_gl_CPPFLAGS = $(io_cppflags)
etalon_gl_LDADD = libglrunner.la $(cli_libraries)
endif

# The man page, bash completion and the manual's generated lists. A cross build cannot run their writer.
if NATIVE_BUILD
noinst_PROGRAMS = write-manual
write_manual_SOURCES = $(manual_sources)
write_manual_CPPFLAGS = $(io_cppflags)
write_manual_CFLAGS = $(cold_cflags)
write_manual_LDADD = libcommands.la $(cli_libraries)

nodist_man1_MANS = etalon.1
etalon.1: write-manual$(EXEEXT)
	$(AM_V_GEN)./write-manual man >$@.tmp && mv $@.tmp $@

completiondir = $(datadir)/bash-completion/completions
nodist_completion_DATA = completion/etalon
completion/etalon: write-manual$(EXEEXT) src/cli/manual/completion.bash
	$(AM_V_GEN)$(MKDIR_P) completion && \
	{ cat $(srcdir)/src/cli/manual/completion.bash && ./write-manual completion; } >$@.tmp && mv $@.tmp $@

CLEANFILES += etalon.1 completion/etalon

generated-docs: write-manual$(EXEEXT)
	$(AM_V_GEN)./write-manual reference >reference.md && mv reference.md $(srcdir)/docs/reference.md
endif
endif
