/* What must hold under any settings, sizes, formats and presets. ETALON_SEED=N tries other ones. */
#include "check/verify/regions.h"
#include "gl/twin.h"
#include "support/random.h"
#include "verify/fixtures.h"

#include <stdlib.h>

enum {
    RANDOM_KEYS = 14,
    RANDOM_FORMATS = 8,
    SETTINGS_BYTES = 2048
};

static test_random seeded(int turn)
{
    const char *seed = getenv("ETALON_SEED");
    return (test_random){(uint64_t)turn + (seed ? (uint64_t)strtoull(seed, NULL, 10) << 32 : 0)};
}

static const char *pick(test_random *random, const char *const *choices, size_t count)
{
    return choices[random_below(random, (int)count)];
}

/* A switch, a choice or a number at another value. False if the key is of another kind. */
static bool random_setting(test_random *random, const et_setting_info *key, char word[ET_MAX_TEXT_BYTES])
{
    const double usual = strtod(key->default_value, NULL);
    const double number = fmin(usual * random_between(random, 0.3f, 2), key->max);
    if (key->type == ET_SETTING_CHOICE)
        return snprintf(word, ET_MAX_TEXT_BYTES, "%s=%s", key->key,
                        pick(random, key->choices, (size_t)key->choice_count)) > 0;
    if (key->type == ET_SETTING_BOOL)
        return snprintf(word, ET_MAX_TEXT_BYTES, "%s=%s", key->key,
                        strcmp(key->default_value, "true") == 0 ? "false" : "true") > 0;
    return key->type == ET_SETTING_FLOAT &&
           snprintf(word, ET_MAX_TEXT_BYTES, "%s=%.2g", key->key, number) > 0;
}

static const et_setting_info *random_key(test_random *random)
{
    return et_setting_describe((size_t)random_below(random, (int)et_setting_count()));
}

typedef struct random_frame {
    capture taken;
    test_scene room;
    et_scene scene;
    char words[SETTINGS_BYTES];
} random_frame;

static et_buffer_set every_buffer(void)
{
    return ET_BIT(ET_BUFFER_COUNT) - 1;
}

static bool can_render(const et_inputs *inputs)
{
    et_context *context = context_new(ET_ISA_BEST, 1);
    et_frame *frame;
    EXPECT_OK(et_frame_create(context, &frame, &error));
    const et_status status = et_frame_render(frame, inputs, every_buffer(), NULL);
    et_frame_destroy(frame);
    et_context_destroy(context);
    return status == ET_OK;
}

/* Adds the setting, unless the frame could then not be rendered. */
static void offer(random_frame *frame, const char *word)
{
    char key[ET_MAX_TEXT_BYTES];
    const int length = (int)strcspn(word, "=");
    (void)snprintf(key, sizeof key, "%.*s", length, word);
    et_settings changed = settings_from(frame->words);
    if (et_settings_set(&changed, key, word + length + 1, NULL) == ET_OK &&
        can_render(&(et_inputs){.settings = &changed, .scene = &frame->scene}))
        (void)snprintf(frame->words + strlen(frame->words), sizeof frame->words - strlen(frame->words), " %s",
                       word);
    et_settings_release(&changed);
}

static void make_frame(test_random *random, random_frame *frame)
{
    static const char *const presets[] = {"opengl", "vulkan", "direct3d", "metal", "webgpu", "learnopengl"};
    static const char *const outlines[] = {"rim,hull", "blur,edges", "flood", "edges,flood,blur,hull,rim"};
    const bool has_walls = random_below(random, 2);
    const int width = 33 + random_below(random, 48), height = 25 + random_below(random, 32);
    *frame = (random_frame){.room = scene_room(random_bits(random), 2)};
    frame->scene = (et_scene){frame->room.draws + !has_walls, frame->room.scene.draw_count - !has_walls};
    const char *preset = pick(random, presets, ET_COUNT_OF(presets));
    (void)snprintf(frame->words, sizeof frame->words, "verify.diagnose=false preset=%s size=%dx%d outline=%s",
                   preset, width, height, pick(random, outlines, ET_COUNT_OF(outlines)));
    const struct {
        const char *key;
        int most;
    } counts[] = {{"ssao.samples", 12},   {"ao_blur.size", 6},    {"blur.radius", 5},
                  {"blur.downsample", 2}, {"edges.thickness", 4}, {"silhouette.samples", 4}};
    char word[ET_MAX_TEXT_BYTES];
    for (size_t i = 0; i < ET_COUNT_OF(counts); i++) {
        (void)snprintf(word, sizeof word, "%s=%d", counts[i].key, 1 + random_below(random, counts[i].most));
        offer(frame, word);
    }
    (void)snprintf(word, sizeof word, "ssao.size=%dx%d", width / 2, height / 2);
    if (random_below(random, 4) == 0)
        offer(frame, word);
    for (int i = 0; i < RANDOM_KEYS;) {
        const et_setting_info *key = random_key(random);
        if (!key->readers || !random_setting(random, key, word))
            continue;
        offer(frame, word);
        i++;
    }
    for (int i = 0; i < RANDOM_FORMATS; i++) {
        const et_buffer buffer = (et_buffer)random_below(random, ET_BUFFER_COUNT);
        const et_format format = (et_format)(ET_FORMAT_R8 + random_below(random, ET_FORMAT_COUNT - 1));
        (void)snprintf(word, sizeof word, "format.%s=%s", et_buffer_describe(buffer)->name,
                       et_format_describe(format)->name);
        offer(frame, word);
    }
    frame->taken.settings = settings_from(frame->words);
}

static et_inputs frame_inputs(const random_frame *frame)
{
    return (et_inputs){&frame->taken.settings, &frame->scene, frame->taken.images};
}

static void expect_no_failure(const random_frame *frame)
{
    et_verification *verification = capture_verify_with(&frame->taken, &frame->scene, NULL);
    expect_none_outside(verification, frame->words);
    et_verification_destroy(verification);
}

/* Each pass from its own inputs; then the last from the G-buffer; then from the scene alone. */
static void check_and_free(random_frame *frame)
{
    expect_no_failure(frame);
    capture_drop(&frame->taken, every_buffer() & ~G_BUFFER & ~BUFFER(FINAL));
    expect_no_failure(frame);
    capture_drop(&frame->taken, G_BUFFER);
    expect_no_failure(frame);
    capture_free(&frame->taken);
    scene_free(&frame->room);
}

TEST_EACH(etalons_own_output_never_fails, 40)
{
    test_random random = seeded(turn);
    random_frame frame;
    make_frame(&random, &frame);
    const et_inputs inputs = frame_inputs(&frame);
    frame.taken.images = render_with(ET_ISA_BEST, 1, &inputs, every_buffer());
    check_and_free(&frame);
}

static void expect_same_in(const et_image *part, const et_image *whole, et_rect run, const char *what,
                           const char *words)
{
    for (int x = run.x0; x < run.x1; x++)
        for (int c = 0; c < 4; c++) {
            const double own = image_get(part, x, run.y0, c), right = image_get(whole, x, run.y0, c);
            EXPECT(own == right || (isnan(own) && isnan(right)), "%s at %d,%d has the bound %g, not %g: %s",
                   what, x, run.y0, own, right, words);
        }
}

/* The search tries each guess on a few runs of pixels. These passes then skip work in ways of their own, or
 * are carried as far as the next one reads. */
TEST_EACH(a_sample_has_the_bounds_of_the_whole, 16)
{
    static const et_buffer buffers[] = {ET_BUFFER_ID,       ET_BUFFER_HULL,    ET_BUFFER_SILHOUETTE,
                                        ET_BUFFER_DISTANCE, ET_BUFFER_BLURRED, ET_BUFFER_EDGES,
                                        ET_BUFFER_LIT,      ET_BUFFER_FINAL};
    test_random random = seeded(2000 + turn);
    random_frame frame;
    make_frame(&random, &frame);
    et_inputs inputs = frame_inputs(&frame);
    inputs.supplied = frame.taken.images =
        render_with(ET_ISA_BEST, 1, &inputs, G_BUFFER | BUFFER(SILHOUETTE));
    const et_isa isa = turn % 4 == 1 ? ET_ISA_SCALAR : ET_ISA_BEST;
    et_context *context = context_new(isa, 1);
    for (const et_buffer *buffer = buffers; buffer < buffers + ET_COUNT_OF(buffers); buffer++) {
        /* The blur's shortcut takes a LINEAR sampler to wrap round its strip, so it depends on the regions.
         */
        et_ranges whole = {.filters_centres =
                               turn % 2 && *buffer != ET_BUFFER_BLURRED && *buffer != ET_BUFFER_FINAL};
        EXPECT_OK(et_ranges_plan(&whole, context, &inputs, ET_BIT(*buffer), &error));
        const et_size size = et_image_size(&whole.plan.shapes.of[*buffer]);
        et_rect runs[6];
        for (int i = 0; i < (int)ET_COUNT_OF(runs); i++) {
            /* The ranges of a layer may be a step narrower in a vector that shows none of it. */
            const int x = random_below(&random, size.width - 8) &
                          (*buffer == ET_BUFFER_FINAL ? -ET_RUN_PIXELS : -1),
                      y = i ? size.height / 4 + i * size.height / 12 : 0;
            runs[i] = (et_rect){x, y, et_min(x + ET_RUN_PIXELS, size.width), y + 1};
        }
        et_ranges sample = et_ranges_fork(&whole);
        sample.context = context_new(isa, 1); /* whose scratch memory holds nothing of the whole */
        EXPECT_OK(et_ranges_compute_passes(&whole, whole.plan.passes, NULL, &error));
        EXPECT_OK(et_ranges_compute_passes(&sample, whole.plan.passes,
                                           &(et_regions){runs, ET_COUNT_OF(runs), size}, &error));
        const char *name = et_buffer_describe(*buffer)->name;
        for (size_t i = 0; i < ET_COUNT_OF(runs); i++) {
            expect_same_in(&sample.bounds.lower.of[*buffer], &whole.bounds.lower.of[*buffer], runs[i], name,
                           frame.words);
            expect_same_in(&sample.bounds.upper.of[*buffer], &whole.bounds.upper.of[*buffer], runs[i], name,
                           frame.words);
        }
        et_context_destroy(sample.context);
        et_ranges_release(&sample);
        et_ranges_release(&whole);
    }
    et_context_destroy(context);
    capture_free(&frame.taken);
    scene_free(&frame.room);
}

/* OpenGL cannot draw into every format. */
TEST_EACH(the_twins_on_llvmpipe_never_fail, 6)
{
    test_random random = seeded(1000 + turn);
    random_frame frame;
    et_inputs inputs;
    for (;;) {
        make_frame(&random, &frame);
        inputs = frame_inputs(&frame);
        if (et_gl_render(twin_renderer(), &inputs, every_buffer(), NULL) != ET_ERROR_UNSUPPORTED)
            break;
        capture_free(&frame.taken);
        scene_free(&frame.room);
    }
    frame.taken.images = twin_render(&inputs, every_buffer());
    check_and_free(&frame);
}

typedef enum wrong_answer {
    NOISE,
    UPSIDE_DOWN,
    SHIFTED,
    CONSTANT,
    WRONG_ANSWER_COUNT
} wrong_answer;

static et_image make_wrong(const et_image *truth, wrong_answer kind, test_random *random)
{
    const et_image wrong = image_copy(truth);
    const int any_x = random_below(random, truth->width), any_y = random_below(random, truth->height);
    for (int y = 0; y < truth->height; y++)
        for (int x = 0; x < truth->width; x++) {
            double rgba[4];
            et_image_load(truth,
                          kind == CONSTANT  ? any_x
                          : kind == SHIFTED ? et_min(x + 2, truth->width - 1)
                                            : x,
                          kind == CONSTANT      ? any_y
                          : kind == UPSIDE_DOWN ? truth->height - 1 - y
                                                : y,
                          1, rgba);
            for (int c = 0; c < 4 && kind == NOISE; c++)
                rgba[c] = random_between(random, 0, 1);
            et_image_store(&wrong, x, y, 1, rgba);
        }
    return wrong;
}

/* The settings include those that leave the ranges wide or undefined. */
TEST_EACH(the_truth_never_fails_and_a_visibly_wrong_answer_never_passes, 60)
{
    static const char *const conventions[] = {"",
                                              "preset=learnopengl",
                                              "preset=vulkan",
                                              "verify.allow=exact",
                                              "verify.allow=vulkan-minimum",
                                              "verify.budget_percent=2"};
    static const char *const hazards[] = {"",
                                          "ssao.noise_screen=128x96",
                                          "normal.source=depth ssao.size=32x24",
                                          "ssao.size=32x24",
                                          "position.source=depth format.depth=d16",
                                          "ssao.radius=0.02",
                                          "ssao.noise=0,0,0"};
    static const char *const formats[] = {"", "format.ao=r16f format.final=rgba16f", "format.ao=r32f",
                                          "format.ao_blurred=r16 format.lit=rgba8_srgb"};
    static const et_buffer buffers[] = {ET_BUFFER_AO,      ET_BUFFER_AO,   ET_BUFFER_AO_BLURRED,
                                        ET_BUFFER_LIT,     ET_BUFFER_RIM,  ET_BUFFER_EDGES,
                                        ET_BUFFER_BLURRED, ET_BUFFER_FINAL};
    test_random random = seeded(turn);
    char settings[ET_MAX_SENTENCE_BYTES];
    const char *convention = pick(&random, conventions, ET_COUNT_OF(conventions));
    const char *hazard = pick(&random, hazards, ET_COUNT_OF(hazards));
    (void)snprintf(settings, sizeof settings,
                   "size=64x48 ssao.samples=8 outline=flood verify.diagnose=false %s %s %s", convention,
                   hazard, pick(&random, formats, ET_COUNT_OF(formats)));
    const et_buffer buffer = buffers[random_below(&random, ET_COUNT_OF(buffers))];
    capture taken = capture_room(settings, (uint64_t)turn, turn % 2, G_BUFFER | BUFFER(SILHOUETTE));
    capture_compute(&taken, "", ET_BIT(buffer));
    expect_legal(&taken, settings);
    const et_image truth = taken.images.of[buffer];
    for (wrong_answer kind = 0; kind < WRONG_ANSWER_COUNT; kind++) {
        et_image *wrong = &taken.images.of[buffer];
        *wrong = make_wrong(&truth, kind, &random);
        et_verification *verification = capture_verify(&taken);
        const et_buffer_result *result = &verification->buffers[buffer];
        const size_t visible = count_differences(&truth, wrong, result->channels, 0.125);
        EXPECT(!verification->ok || visible <= result->budget + 8,
               "%s: wrong answer %d for %s passes, %zu pixels off", settings, kind,
               et_buffer_describe(buffer)->name, visible);
        et_verification_destroy(verification);
        et_image_free(wrong);
    }
    taken.images.of[buffer] = truth;
    capture_free(&taken);
}

/* Renders the buffer under a random mistake, until one makes it fail. */
static void capture_mistake(capture *taken, test_random *random, et_buffer buffer,
                            char word[ET_MAX_TEXT_BYTES])
{
    for (bool fails = false; !fails;) {
        const et_setting_info *key = random_key(random);
        if (key->readers != ET_BIT(et_buffer_describe(buffer)->writer) || !random_setting(random, key, word))
            continue;
        capture_compute(taken, word, ET_BIT(buffer));
        capture undiagnosed = *taken;
        undiagnosed.settings.verify.diagnose = false;
        et_verification *verification = capture_verify(&undiagnosed);
        fails = verification->buffers[buffer].verdict == ET_VERDICT_FAIL;
        et_verification_destroy(verification);
    }
}

TEST(a_stated_cause_gives_a_conclusive_pass)
{
    static const struct {
        et_buffer buffer;
        et_buffer_set inputs;
        const char *formats[3];
    } passes[] = {{ET_BUFFER_AO, SURFACE, {"r8", "r16f", "r32f"}},
                  {ET_BUFFER_AO, BUFFER(DEPTH) | BUFFER(NORMAL), {"r8", "r16", "r16f"}},
                  {ET_BUFFER_LIT,
                   SURFACE | BUFFER(ALBEDO) | BUFFER(AO) | BUFFER(AO_BLURRED),
                   {"rgba8", "rgba8_srgb", "rgba16f"}},
                  {ET_BUFFER_RIM, SURFACE, {"rgba8", "rgba16", "rgba32f"}},
                  {ET_BUFFER_BLURRED, BUFFER(SILHOUETTE), {"rgba8", "rgba16", "rgba16f"}},
                  {ET_BUFFER_EDGES, BUFFER(DEPTH) | BUFFER(NORMAL), {"rgba8", "bgra8", "rgba16f"}},
                  {ET_BUFFER_FINAL, BUFFER(LIT) | BUFFER(SILHOUETTE), {"rgba8", "rgb10a2", "rgba16f"}}};
    static const char *const presets[] = {"opengl", "vulkan", "direct3d", "webgpu"};
    enum {
        SEEDS = 35
    };
    test_random random = seeded(40);
    int named = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        const size_t row = (size_t)seed % ET_COUNT_OF(passes);
        const et_buffer buffer = passes[row].buffer;
        const int width = 33 + random_below(&random, 48), height = 25 + random_below(&random, 32);
        const char *preset = presets[random_below(&random, ET_COUNT_OF(presets))];
        char settings[ET_MAX_SENTENCE_BYTES], word[ET_MAX_TEXT_BYTES];
        (void)snprintf(settings, sizeof settings,
                       "size=%dx%d preset=%s format.%s=%s ssao.samples=8 outline=blur,flood", width, height,
                       preset, et_buffer_describe(buffer)->name,
                       passes[row].formats[random_below(&random, 3)]);
        capture taken = capture_room(settings, (uint64_t)seed, true, passes[row].inputs);
        capture_mistake(&taken, &random, buffer, word);
        const et_diagnosis diagnosis = expect_true_diagnosis(&taken, buffer, word);
        word[strcspn(word, "=")] = '\0';
        EXPECT(!diagnosis.name[0] || strcmp(diagnosis.name, word) == 0 ||
                   strstr(diagnosis.alternatives, word),
               "%s, with another %s: %s", settings, word, diagnosis.text);
        named += diagnosis.kind == ET_DIAGNOSIS_CAUSE;
        capture_free(&taken);
    }
    ck_assert_int_ge(named, SEEDS * 2 / 3);
}
