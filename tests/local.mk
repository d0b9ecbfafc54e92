# Four test programs, by what they need. They link the uninstalled libraries, so they can reach internal functions.
support_sources = \
	tests/geometry/drawing.c \
	tests/outline/fixtures.c \
	tests/release/cases.c \
	tests/shader/generator.c tests/shader/rig.c \
	tests/shading/terrain.c \
	tests/support/failing_alloc.c tests/support/images.c tests/support/main.c tests/support/scenes.c \
	tests/verify/fixtures.c \
	tests/verify_geometry/checks.c
io_support_sources = \
	tests/files/folder.c \
	tests/meshes/samples.c tests/meshes/support.c \
	tests/shader/compiled.c
core_test_sources = \
	tests/core/camera.c tests/core/formats.c tests/core/frame.c tests/core/setting_rows.c \
	tests/core/settings.c tests/core/vectors_table.c \
	tests/geometry/coverage.c tests/geometry/gbuffer.c tests/geometry/outlines.c tests/geometry/refusals.c \
	tests/outline/blur.c tests/outline/edges.c tests/outline/flood.c tests/outline/layers.c \
	tests/outline/ranges.c tests/outline/shortcuts.c \
	tests/release/environment.c \
	tests/shading/known_answers.c tests/shading/ports.c tests/shading/range_properties.c \
	tests/shading/shortcuts.c tests/shading/ssao_proofs.c tests/shading/tables.c \
	tests/verify/diagnosis.c tests/verify/field_cases.c tests/verify/flood.c tests/verify/lane_properties.c \
	tests/verify/outcomes.c tests/verify/pass_properties.c tests/verify/patterns.c tests/verify/samplers.c \
	tests/verify/search_shortcuts.c tests/verify/stores.c tests/verify/verdicts.c \
	tests/verify_geometry/own_output.c tests/verify_geometry/shortcuts.c tests/verify_geometry/tightness.c
io_test_sources = \
	tests/cli/memory.c \
	tests/draws/library.c \
	tests/files/compare.c tests/files/faults.c tests/files/json.c tests/files/null_arguments.c \
	tests/files/outputs.c tests/files/public_api.c tests/files/round_trip.c tests/files/shader_sources.c \
	tests/files/tables.c \
	tests/meshes/faults.c tests/meshes/gltf.c tests/meshes/jobs.c tests/meshes/numbers.c tests/meshes/obj.c \
	tests/meshes/ply_and_stl.c tests/meshes/shapes.c tests/meshes/staging.c \
	tests/shader/known_answers.c tests/shader/refusals.c
gl_test_sources = \
	tests/geometry/twins.c \
	tests/gl/border_bugs.c tests/gl/conformance.c tests/gl/runner.c tests/gl/sources.c tests/gl/transfer.c \
	tests/gl/twin.c tests/gl/twin_draws.c tests/gl/twins_as_draws.c \
	tests/outline/other_forms.c tests/outline/twins.c \
	tests/release/twins.c \
	tests/shader/random_shaders.c tests/shader/shortcuts.c tests/shader/stages.c \
	tests/shading/ranges.c tests/shading/twins.c \
	tests/verify/drivers.c tests/verify/properties.c tests/verify/seeded_bugs.c \
	tests/verify_geometry/bugs.c tests/verify_geometry/drivers.c

# Tests of the programs are Python, where NumPy and OpenImageIO can write and read the files.
python_tests = \
	tests/capture/test_import.py tests/capture/test_renderdoc.py tests/capture/test_webgl.py \
	tests/cli/test_commands.py tests/cli/test_conformance.py tests/cli/test_docs.py tests/cli/test_export.py \
	tests/cli/test_faults.py tests/cli/test_former_defaults.py tests/cli/test_idle_settings.py \
	tests/cli/test_manuals.py tests/cli/test_suite.py \
	tests/draws/test_audit.py tests/draws/test_jobs.py \
	tests/files/test_compare_command.py tests/files/test_file_formats.py tests/files/test_foreign_paths.py \
	tests/files/test_gpu_dumps.py \
	tests/meshes/test_gallery.py tests/meshes/test_gltf_drawing.py \
	tests/python/test_package.py \
	tests/release/test_install.py tests/release/test_stored_by_0_1_0.py \
	tests/verify/test_draw_diagnosis.py tests/verify/test_verify_command.py \
	tests/verify_geometry/test_hull_tears.py
python_gl_tests = \
	tests/gl/test_benchmark.py tests/gl/test_etalon_gl.py tests/gl/test_selftest.py \
	tests/gl/test_user_draws.py \
	tests/python/test_example.py

EXTRA_DIST += $(srcdir)/tests/*/*.h $(srcdir)/tests/*/*.py $(srcdir)/tests/*/*.def $(srcdir)/tests/*/*.txt tests/release/same_bits.sh \
	tests/capture/page.html tests/capture/vulkan_frame.c tests/files/samples tests/fuzz tests/release/0.1.0

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON)
AM_TESTS_ENVIRONMENT = export ETALON_BUILD='$(abs_top_builddir)' PYTHONPATH='$(abs_top_srcdir)/tests/support' \
	ETALON_CC='$(CC) $(CFLAGS) $(LDFLAGS)' ETALON_PREFIX='$(prefix)' PYTHONDONTWRITEBYTECODE=1 OMP_WAIT_POLICY=passive;
TESTS =

if WITH_CHECK
test_cppflags = $(AM_CPPFLAGS) -I$(top_srcdir)/tests $(CHECK_CFLAGS) $(IO_CFLAGS) $(GL_CFLAGS) \
	-DSOURCE_DIR='"$(abs_top_srcdir)"'
test_libraries = libtestsupport.la libcore.la $(CHECK_LIBS)
# support/failing_alloc.c stands in for these.
test_ldflags = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup,--wrap=strndup

check_LTLIBRARIES = libtestsupport.la $(vector_tests)
libtestsupport_la_SOURCES = $(support_sources)
libtestsupport_la_CPPFLAGS = $(test_cppflags)
libtestsupport_la_CFLAGS = $(cold_cflags)

vector_tests = libtestscalar.la libtestbaseline.la
libtestscalar_la_SOURCES = tests/core/vectors.c
libtestscalar_la_CPPFLAGS = $(test_cppflags)
libtestbaseline_la_SOURCES = tests/core/vectors.c
libtestbaseline_la_CPPFLAGS = $(test_cppflags)
libtestbaseline_la_CFLAGS = $(libbaseline_la_CFLAGS)
if WITH_AVX2
vector_tests += libtestavx2.la
libtestavx2_la_SOURCES = tests/core/vectors.c
libtestavx2_la_CPPFLAGS = $(test_cppflags)
libtestavx2_la_CFLAGS = $(libavx2_la_CFLAGS)
endif
if WITH_AVX512
vector_tests += libtestavx512.la
libtestavx512_la_SOURCES = tests/core/vectors.c
libtestavx512_la_CPPFLAGS = $(test_cppflags)
libtestavx512_la_CFLAGS = $(libavx512_la_CFLAGS)
endif

# The longest programs come first, so that no core waits at the end.
check_PROGRAMS += tests/test-core
TESTS += tests/test-core
tests_test_core_SOURCES = $(core_test_sources)
tests_test_core_CPPFLAGS = $(test_cppflags)
tests_test_core_CFLAGS = $(cold_cflags)
tests_test_core_LDFLAGS = $(test_ldflags)
tests_test_core_LDADD = $(vector_tests) $(test_libraries)

if WITH_IO
libtestsupport_la_SOURCES += $(io_support_sources)

if WITH_GL
check_PROGRAMS += tests/test-gl
TESTS += tests/test-gl $(python_gl_tests)
tests_test_gl_SOURCES = $(gl_test_sources)
tests_test_gl_CPPFLAGS = $(test_cppflags)
tests_test_gl_CFLAGS = $(cold_cflags)
tests_test_gl_LDFLAGS = $(test_ldflags)
tests_test_gl_LDADD = libglrunner.la libcommands.la libcli.la libio.la $(test_libraries)
endif

check_PROGRAMS += tests/test-io
TESTS += tests/test-io $(python_tests)
tests_test_io_SOURCES = $(io_test_sources)
tests_test_io_CPPFLAGS = $(test_cppflags)
tests_test_io_CFLAGS = $(cold_cflags)
tests_test_io_LDFLAGS = $(test_ldflags) -Wl,--wrap=json_loadb
tests_test_io_LDADD = libcommands.la libcli.la libio.la $(test_libraries)
endif
endif

# Needs neither Check nor libetalon-io, so that it runs in any build.
check_PROGRAMS += tests/release/same_bits
TESTS += tests/release/same_bits.sh
tests_release_same_bits_SOURCES = tests/shader/rig.c tests/release/cases.c tests/release/same_bits.c tests/support/images.c \
	tests/support/scenes.c
tests_release_same_bits_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tests
tests_release_same_bits_LDADD = libcore.la
CLEANFILES += tests/release/same_bits.out
