#include "frame/supplied.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/scalar.h"
#include "base/text.h"
#include "image/texel.h"

#include <assert.h>
#include <math.h>

enum {
    RUN = 256,
    SAMPLED_ROWS = 32
};

et_status et_image_in_block(et_block *block, et_image shape, et_image *image, et_error *error)
{
    shape.stride = (ptrdiff_t)shape.width * et_format_describe(shape.format)->bytes;
    if (!et_block_reserve(block, (size_t)shape.stride * (size_t)shape.height, 0))
        return ET_FAIL(error, ET_ERROR_MEMORY, "out of memory for a buffer of %dx%d", shape.width,
                       shape.height);
    shape.data = block->data;
    *image = shape;
    return ET_OK;
}

/* Whether the two formats differ only in what their codes stand for, as a PNG's and an sRGB target's do. */
static bool same_codes(const et_format_info *file, const et_format_info *declared)
{
    return file->kind == ET_KIND_UNORM && file->bits[0] == 8 && declared->kind == ET_KIND_SRGB;
}

/* The format that stores codes as they are, each in the place that an sRGB format gives it. */
static et_format unorm_with_layout_of(const et_format_info *srgb)
{
    for (et_format format = ET_FORMAT_NONE + 1; format < ET_FORMAT_COUNT; format++) {
        const et_format_info *info = et_format_describe(format);
        if (info->kind == ET_KIND_UNORM && info->bytes == srgb->bytes && info->channels == srgb->channels &&
            memcmp(info->offset, srgb->offset, sizeof info->offset) == 0)
            return format;
    }
    assert(false && "every sRGB format has an unorm one with its layout");
    return ET_FORMAT_NONE;
}

/* Saving in the file's format may have rounded a value by a step of that format, and by no more. */
static bool survives(const et_format_info *file, const et_format_info *declared, int channel, double before,
                     double after)
{
    if (before == after || (isnan(before) && isnan(after)))
        return true;
    const double rounding = et_holds_integers(declared) ? 0 : 2 * et_texel_step(file, channel, before);
    return fabs(after - before) <= fmax(rounding, et_texel_step(declared, channel, before) / 64);
}

static et_status restore_run(const char *name, const et_image *supplied, const et_image *image, int x, int y,
                             et_error *error)
{
    const et_format_info *file = et_format_describe(supplied->format),
                         *declared = et_format_describe(image->format);
    const int count = et_min(RUN, image->width - x), channels = et_min(file->channels, declared->channels);
    double before[RUN][4], after[RUN][4];
    et_image_load(supplied, x, y, count, before[0]);
    if (et_holds_integers(declared))
        et_values_to_codes(file, count, before[0]);
    et_image_store(image, x, y, count, before[0]);
    et_image_load(image, x, y, count, after[0]);
    for (int i = 0; i < count; i++)
        for (int c = 0; c < channels; c++)
            if (!survives(file, declared, c, before[i][c], after[i][c])) {
                ET_C_LOCALE_SCOPE();
                return ET_FAIL(
                    error, ET_ERROR_ARGUMENT,
                    "%s holds %.9g, which its format %s cannot; correct format.%s, or leave it out", name,
                    before[i][c], declared->name, name);
            }
    return ET_OK;
}

bool et_supplied_suits(const et_image *supplied, et_format format)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    const int bytes = et_format_describe(supplied->format)->bytes, step = 1 + supplied->height / SAMPLED_ROWS;
    uint32_t texels[RUN][4];
    for (int y = step / 2; y < supplied->height; y += step)
        for (int x = 0; x < supplied->width; x += RUN) {
            const et_image run = {(char *)et_image_row(supplied, y) + (ptrdiff_t)x * bytes,
                                  et_min(RUN, supplied->width - x), 1, supplied->stride, supplied->format};
            if (restore_run("", &run, &(et_image){texels, run.width, 1, sizeof texels, format}, 0, 0, NULL) !=
                ET_OK)
                return false;
        }
    return true;
}

et_status et_supplied_restore(const et_settings *settings, et_buffer buffer, const et_image *supplied,
                              et_format format, et_block *block, et_image *image, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    *image = *supplied;
    if (format == supplied->format)
        return ET_OK;
    const et_format_info *file = et_format_describe(supplied->format), *declared = et_format_describe(format);
    const et_buffer_info *info = et_buffer_describe(buffer);
    const char *name = et_buffer_name(settings, buffer);
    if (file->channels < et_min(declared->channels, info->min_channels))
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s has %d of the %d channels that it needs", name,
                       file->channels, info->min_channels);

    const et_format stored = same_codes(file, declared) ? unorm_with_layout_of(declared) : format;
    if (stored == supplied->format) {
        image->format = format;
        return ET_OK;
    }
    ET_TRY(et_image_in_block(block, (et_image){NULL, supplied->width, supplied->height, 0, stored}, image,
                             error));
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x += RUN)
            ET_TRY(restore_run(name, supplied, image, x, y, error));
    image->format = format;
    return ET_OK;
}
