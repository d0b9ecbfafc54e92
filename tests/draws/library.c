/* Draws through the C API. */
#include "support/images.h"
#include "support/test.h"

#include "draw/names.h"
#include "io/shader/compile.h"

#include <etalon/model.h>

enum {
    SIDE = 16
};

#define BODY                                                                                                 \
    "uniform sampler2D source; uniform float gain; out float result;"                                        \
    "void main() { result = gain * texelFetch(source, ivec2(gl_FragCoord.xy), 0).r; }"

static const char JOB[] =
    "{\"draws\": [{\"fragment\": {\"source\": \"#version 330\\n" BODY "\"}, \"uniforms\": {\"gain\": 0.5},"
    "\"textures\": {\"source\": \"ramp\"}, \"target\": \"scaled\"}]}";

static et_image ramp(double gain)
{
    const et_image image = image_new(SIDE, SIDE, ET_FORMAT_R32F);
    for (int i = 0; i < SIDE * SIDE; i++)
        image_set(&image, i % SIDE, i / SIDE, gain * i, 0, 0, 1);
    return image;
}

static et_buffer buffer_named(const et_settings *settings, const char *name)
{
    et_buffer buffer;
    EXPECT_OK(et_buffer_find(settings, name, &buffer, &error));
    return buffer;
}

static et_compiled_shader compile(void)
{
    const et_compile_request request = {
        .path = "scale.frag", .stage = ET_SHADER_FRAGMENT, .text = "#version 330\n" BODY};
    et_compiled_shader shader;
    EXPECT_OK(et_shader_compile(&request, &shader, &error));
    return shader;
}

static const et_uniform_value HALF = {.name = "gain", .values = (const double[]){0.5}, .count = 1};

static et_shader_draw halving(const et_compiled_shader *shader, const et_texture_binding *source,
                              const char *target)
{
    return (et_shader_draw){.fragment = {.words = shader->words, .word_count = shader->word_count},
                            .uniforms = &HALF,
                            .uniform_count = 1,
                            .textures = source,
                            .texture_count = 1,
                            .targets = {{.buffer = target, .format = ET_FORMAT_R32F}}};
}

TEST(the_longest_chain_is_rendered_bounded_and_verified)
{
    et_compiled_shader shader = compile();
    char names[ET_MAX_DRAWS][16];
    et_texture_binding sources[ET_MAX_DRAWS];
    et_shader_draw draws[ET_MAX_DRAWS];
    for (int i = 0; i < ET_MAX_DRAWS; i++) { /* listed last to first */
        (void)snprintf(names[i], sizeof names[i], "b%d", i);
        sources[i] = (et_texture_binding){.name = "source", .buffers = {i ? names[i - 1] : "depth"}};
        draws[ET_MAX_DRAWS - 1 - i] = halving(&shader, &sources[i], names[i]);
    }
    et_settings settings = settings_from("verify.diagnose=false");
    EXPECT_OK(et_settings_set_draws(&settings, draws, ET_MAX_DRAWS, &error));
    const et_buffer last = buffer_named(&settings, names[ET_MAX_DRAWS - 1]);
    et_inputs inputs = {.settings = &settings, .supplied.of[ET_BUFFER_DEPTH] = ramp(0x1p40)};
    et_images rendered = render_everywhere(&inputs, ET_BIT(last));
    inputs.supplied.of[last] = ramp(1);
    expect_same_values(&rendered.of[last], &inputs.supplied.of[last], "40 halvings");

    et_context *context = context_new(ET_ISA_BEST, 1);
    for (int wrong = 0; wrong < 2; wrong++) {
        image_set(&inputs.supplied.of[last], 3, 0, 3 + wrong, 0, 0, 1);
        et_verification *verification;
        EXPECT_OK(et_verify(context, &inputs, &verification, &error));
        ck_assert_int_eq(verification->verdict, wrong ? ET_VERDICT_FAIL : ET_VERDICT_PASS);
        ck_assert_int_eq(verification->first_failure, wrong ? ET_PASS_FIRST_DRAW : ET_PASS_COUNT);
        ck_assert_int_eq(__builtin_popcountll(verification->buffers[last].carried), ET_MAX_DRAWS - 1);
        et_verification_destroy(verification);
    }
    et_context_destroy(context);
    images_free(&rendered);
    images_free(&inputs.supplied);
    et_compiled_shader_release(&shader);
}

TEST(wrong_draws_leave_the_settings_as_they_were)
{
    et_compiled_shader shader = compile();
    et_texture_binding source = {.name = "source", .buffers = {"ramp"}};
    const et_shader_draw good = halving(&shader, &source, "scaled");
    et_settings settings = settings_from("");
    EXPECT_OK(et_settings_set_draws(&settings, &good, 1, &error));
    et_shader_draw bad = halving(&shader, &source, "other");
    bad.uniforms = NULL;
    EXPECT_ERROR(et_settings_set_draws(&settings, &bad, 1, &error), ET_ERROR_ARGUMENT, "a count of uniforms");
    bad = halving(&shader, &source, NULL);
    EXPECT_ERROR(et_settings_set_draws(&settings, &bad, 1, &error), ET_ERROR_ARGUMENT, "no target");
    bad = halving(&shader, &(et_texture_binding){.name = "source", .buffers = {"other"}}, "other");
    EXPECT_ERROR(et_settings_set_draws(&settings, &bad, 1, &error), ET_ERROR_ARGUMENT,
                 "reads and writes other");
    source.sampler.wrap_u = (et_wrap)9;
    EXPECT_ERROR(et_settings_set_draws(&settings, &good, 1, &error), ET_ERROR_ARGUMENT, "sampler of source");
    EXPECT_ERROR(et_buffer_find(&settings, "other", &(et_buffer){0}, &error), ET_ERROR_ARGUMENT,
                 "unknown buffer");
    ck_assert_str_eq(
        et_pass_name_in(&settings, et_buffer_writer(&settings, buffer_named(&settings, "scaled"))), "scaled");
    ck_assert_int_eq(et_buffer_writer(&settings, buffer_named(&settings, "ramp")), ET_PASS_COUNT);
    et_compiled_shader_release(&shader);
}

TEST(a_job_from_text_takes_new_images_for_each_frame)
{
    et_job *job;
    const et_inputs *inputs;
    EXPECT_OK(et_job_create(&job, &error));
    EXPECT_OK(et_job_set(job, "uniform.gain", "0.25", &error));
    EXPECT_OK(et_job_open_text(job, JOB, "job.json", &error));
    const et_buffer source = buffer_named(et_job_settings(job), "ramp"),
                    target = buffer_named(et_job_settings(job), "scaled");
    for (int frame = 1; frame <= 2; frame++) {
        et_image given = ramp(4 * frame), expected = ramp(frame);
        EXPECT_OK(et_job_set_image(job, source, &given, &error));
        EXPECT_OK(et_job_load(job, &inputs, &error));
        et_images rendered = render_with(ET_ISA_BEST, 1, inputs, ET_BIT(target));
        expect_same_values(&rendered.of[target], &expected, "a quarter");
        images_free(&rendered);
        et_image_free(&given);
        et_image_free(&expected);
    }
    et_job_destroy(job);
}

TEST(the_index_of_uniforms_finds_what_trying_each_one_finds)
{
    const et_compile_request request = {
        .path = "names.frag",
        .stage = ET_SHADER_FRAGMENT,
        .text =
            "#version 450\nstruct S { float a, ab[2]; }; layout(location = 0) out float r;\n"
            "layout(binding = 1) uniform A { float a, ab[3]; S s[2]; } s;\n"
            "layout(binding = 2) uniform B { S A; float a; } b;\n"
            "layout(push_constant) uniform P { float ab[2]; } p; void main() { r = s.a + b.a + p.ab[1]; }"};
    et_compiled_shader code;
    EXPECT_OK(et_shader_compile(&request, &code, &error));
    const et_shader_draw draw = {.fragment = {.words = code.words, .word_count = code.word_count}};
    et_linked_draw linked;
    EXPECT_OK(et_draw_reflect(&draw, &linked, &error));
    const et_shader *shader = linked.stages[ET_SHADER_FRAGMENT].shader;
    static const char *const parts[] = {"",    "a",    "ab",  "s", "A",    "b",     ".", "s.", "A.",
                                        "[1]", "[1].", "[9]", "[", "0.1+", "push+", "0", "4",  "32"};
    const size_t count = ET_COUNT_OF(parts);
    int matches = 0;
    for (size_t i = 0; i < count * count * count * count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%s%s%s%s", parts[i % count], parts[i / count % count],
                       parts[i / count / count % count], parts[i / count / count / count]);
        const et_shader_variable *found = et_next_uniform(shader, name, NULL);
        for (const et_shader_variable *each = shader->uniforms.items;
             each < shader->uniforms.items + shader->uniforms.count; each++)
            if (et_uniform_element(each, name) >= 0) {
                EXPECT(found == each, "%s does not find %s", name, each->name);
                found = et_next_uniform(shader, name, found);
                matches++;
            }
        if (found)
            ck_abort_msg("%s finds %s", name, found->name);
    }
    ck_assert_int_gt(matches, 100);
    et_linked_draw_release(&linked);
    et_compiled_shader_release(&code);
}
