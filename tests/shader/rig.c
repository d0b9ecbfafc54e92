#include "shader/rig.h"

#include "settings/buffers.h"
#include "shader/generator.h"
#include "support/expect.h"
#include "support/random.h"

void rig_start(rig *in, const char *settings, et_format format)
{
    *in = (rig){.settings = settings_from(settings)};
    in->inputs.settings = &in->settings;
    in->draw = (et_shader_draw){
        .uniforms = in->uniforms, .textures = in->textures, .targets = {{.buffer = "out", .format = format}}};
}

void rig_release(rig *in)
{
    for (int i = 0; i < in->image_count; i++)
        et_image_free(&in->images[i]);
    et_settings_release(&in->settings);
}

void rig_supply(rig *in, const char *buffer, et_image image)
{
    in->names[in->image_count] = buffer;
    in->images[in->image_count++] = image;
}

et_texture_binding *rig_texture(rig *in, const char *name, et_image image, et_sampler sampler)
{
    rig_supply(in, name, image);
    in->textures[in->draw.texture_count] = (et_texture_binding){name, {name}, sampler};
    return &in->textures[in->draw.texture_count++];
}

void rig_uniform(rig *in, const char *name, const double *values, int count)
{
    in->uniforms[in->draw.uniform_count++] =
        (et_uniform_value){.name = name, .values = values, .count = count};
}

et_buffer rig_buffer(const rig *in, const char *name)
{
    et_buffer buffer = 0;
    EXPECT_OK(et_buffer_find(&in->settings, name, &buffer, &error));
    return buffer;
}

et_buffer_set rig_link(rig *in)
{
    EXPECT_OK(et_settings_set_draws(&in->settings, &in->draw, 1, &error));
    for (int i = 0; i < in->image_count; i++)
        in->inputs.supplied.of[rig_buffer(in, in->names[i])] = in->images[i];
    et_buffer_set targets = 0;
    for (const et_draw_target *target = in->draw.targets; target < in->draw.targets + ET_MAX_TARGETS;
         target++)
        targets |= target->buffer ? ET_BIT(rig_buffer(in, target->buffer)) : 0;
    return targets;
}

et_image random_texture(uint64_t seed, int width, int height, et_format format, float low, float high)
{
    test_random random = {seed};
    const et_image image = image_new(width, height, format);
    for (int i = 0; i < width * height; i++) {
        double texel[4];
        for (int c = 0; c < 4; c++)
            texel[c] = (double)random_between(&random, low, high);
        et_image_store(&image, i % width, i / width, 1, texel);
    }
    return image;
}

static et_sampler random_sampler(test_random *random, int filters)
{
    et_sampler sampler = {.border = {1, 0, 1, 0}};
    sampler.mag_filter = sampler.min_filter = (et_filter)random_below(random, filters);
    sampler.wrap_u = (et_wrap)random_below(random, ET_WRAP_BORDER + 1);
    sampler.wrap_v = (et_wrap)random_below(random, ET_WRAP_BORDER + 1);
    sampler.comparison = (et_compare_op)random_below(random, ET_COMPARE_ALWAYS + 1);
    return sampler;
}

void rig_start_for_generated(rig *in, uint64_t seed)
{
    static const double matrix[] = {0.8, -0.3, 0.1, 0,  0.25, 1.1,  -0.6, 0.2,
                                    0,   0.4,  0.9, -1, 0.5,  -0.2, 0.3,  1},
                        table[] = {0.5, -1.25, 0.1, 2, 0, -0.7, 1, 0.333};
    static const char *const targets[GENERATED_TARGETS] = {"out", "second", "third", "fourth"};
    test_random random = {seed};
    rig_start(in, "size=26x18", ET_FORMAT_RGBA32F);
    for (int i = 0; i < GENERATED_TARGETS; i++)
        in->draw.targets[i] =
            (et_draw_target){.buffer = targets[i], .is_cleared = true, .clear = {7, 7, 7, 7}};
    rig_uniform(in, "matrix", matrix, 16);
    rig_uniform(in, "table", table, 8);
    rig_texture(in, "floats", random_texture(seed, 13, 16, ET_FORMAT_RGBA32F, -1, 1),
                random_sampler(&random, 2));
    rig_texture(in, "bytes", random_texture(seed + 1, 8, 5, ET_FORMAT_RGBA8, 0, 1),
                random_sampler(&random, 2));
    rig_texture(in, "halves", random_texture(seed + 2, 7, 7, ET_FORMAT_RGBA16F, -2, 2),
                random_sampler(&random, 2));
    rig_texture(in, "shadow", random_texture(seed + 3, 6, 4, ET_FORMAT_R32F, 0, 1),
                random_sampler(&random, 2));
    rig_texture(in, "integers", random_texture(seed + 4, 5, 4, ET_FORMAT_R32UI, 0, 4e9f),
                (et_sampler){.wrap_u = ET_WRAP_REPEAT});
    et_texture_binding *levels = rig_texture(
        in, "levels", random_texture(seed + 5, 16, 8, ET_FORMAT_RGBA16F, 0, 1), random_sampler(&random, 2));
    levels->sampler.min_filter = (et_filter)random_below(&random, 2);
    levels->sampler.mip_filter = random_below(&random, 2) ? ET_MIP_NEAREST : ET_MIP_LINEAR;
    rig_supply(in, levels->buffers[1] = "level_1", random_texture(seed + 6, 8, 4, ET_FORMAT_RGBA16F, 0, 1));
    rig_supply(in, levels->buffers[2] = "level_2", random_texture(seed + 7, 4, 2, ET_FORMAT_RGBA16F, 0, 1));
}

et_bounds bounds_everywhere(const et_inputs *inputs, et_buffer_set wanted)
{
    et_bounds first = {0};
    for (et_isa isa = ET_ISA_SCALAR; isa < ET_ISA_COUNT && et_isa_available(isa); isa++) {
        et_context *context = context_new(isa, isa == ET_ISA_SCALAR ? 1 : 3);
        et_bounds other;
        EXPECT_OK(et_bounds_compute(context, inputs, wanted, isa == ET_ISA_SCALAR ? &first : &other, &error));
        et_context_destroy(context);
        if (isa == ET_ISA_SCALAR)
            continue;
        ET_EACH_BUFFER (buffer, wanted) {
            expect_same_values(&other.lower.of[buffer], &first.lower.of[buffer], "the lower bounds");
            expect_same_values(&other.upper.of[buffer], &first.upper.of[buffer], "the upper bounds");
        }
        et_bounds_release(&other);
    }
    return first;
}

double expect_within(const et_images *values, const et_bounds *bounds, et_buffer_set buffers, double width,
                     const char *what)
{
    double narrow = 0;
    int all = 0;
    ET_EACH_BUFFER (buffer, buffers) {
        const et_image *image = &values->of[buffer];
        const int channels = et_format_describe(image->format)->channels;
        for (int i = 0; i < image->width * image->height * channels; i++, all++) {
            const int c = i % channels, x = i / channels % image->width, y = i / channels / image->width;
            const double value = image_get(image, x, y, c),
                         lower = image_get(&bounds->lower.of[buffer], x, y, c),
                         upper = image_get(&bounds->upper.of[buffer], x, y, c);
            EXPECT(isnan(lower) || isnan(upper) || (lower <= value && value <= upper),
                   "%s has %.9g in channel %d at (%d, %d) of buffer %d, outside %.9g to %.9g", what, value, c,
                   x, y, buffer, lower, upper);
            narrow += upper - lower <= width * fmax(1, fabs(value));
        }
    }
    return narrow / all;
}
