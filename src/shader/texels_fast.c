/* A shortcut for reading the texels of a whole batch. Plain loads first copy the scattered ones next to each
 * other: they cost less than a gather, take a texel of any size at once, and wait for the cache side by side.
 * Then one loop decodes each channel, with no branch in it. */
#include "shader/texels.h"

#include <stdlib.h>

enum {
    MAX_VECTORS = ET_MAX_FRAGMENT_BATCH / ET_LANES
};

/* Where each vector's texels lie side by side: in the image, or in `copies`. */
typedef struct texel_runs {
    const char *first[MAX_VECTORS];
    _Alignas(64) char copies[MAX_VECTORS * ET_PIXELS_BYTES];
} texel_runs;

ET_INLINE bool offsets_fit(const et_image *image)
{
    return (int64_t)labs(image->stride) * image->height < INT32_MAX - ET_PIXELS_BYTES * ET_MAX_SIDE;
}

ET_INLINE void find_runs(const et_image *image, int bytes, const vint *x, const vint *y, int vectors,
                         texel_runs *runs)
{
    const char *data = image->data;
    const int32_t stride = (int32_t)image->stride;
    int32_t offsets[MAX_VECTORS][ET_LANES];
    int scattered[MAX_VECTORS], count = 0;
    for (int v = 0; v < vectors; v++) {
        const vint offset = y[v] * stride + x[v] * bytes;
        vint_store(offsets[v], offset);
        runs->first[v] = data + offset[0];
        scattered[count] = v;
        count += !mask_all(vint_equal(offset - vint_ramp() * bytes, vint_splat(offset[0])));
    }
    char *copy = runs->copies;
    for (int k = 0; k < count; k++, copy += (ptrdiff_t)ET_LANES * bytes) {
        const int32_t *offset = offsets[scattered[k]];
        runs->first[scattered[k]] = copy;
        ET_UNROLL
        for (int i = 0; i < ET_LANES; i++)
            memcpy(copy + (ptrdiff_t)i * bytes, data + offset[i], (size_t)bytes);
    }
}

ET_INLINE void read_batch_as(et_format id, const et_slot *slot, const vint *x, const vint *y, int vectors,
                             lane *const channels[4])
{
    const int bytes = et_formats[id].bytes;
    const et_slot own = *slot;
    texel_runs runs;
    find_runs(&own.image, bytes, x, y, vectors, &runs);
    ET_UNROLL
    for (int c = 0; c < 4; c++) {
        lane *out = channels[c];
        for (int v = 0; out && v < vectors; v++) {
            const vwords words = words_load(runs.first[v], bytes, ET_LANES);
            out[v] = channel_of(id, &own, c, &words, &words);
        }
    }
}

void ET_VARIANT(et_read_batch)(const et_slot *slot, const vint *x, const vint *y, int vectors,
                               lane *const channels[4])
{
    switch (ET_LANES >= 8 && offsets_fit(&slot->image) && !slot_has_bounds(slot) ? slot->image.format
                                                                                 : ET_FORMAT_NONE) {
#define CASE(format)                                                                                         \
    case format:                                                                                             \
        read_batch_as(format, slot, x, y, vectors, channels);                                                \
        return;
        ET_COMMON_FORMATS(CASE)
#undef CASE
    default:
        break;
    }
    unsigned wanted = 0;
    for (int c = 0; c < 4; c++)
        wanted |= channels[c] ? 1U << c : 0;
    for (int v = 0; v < vectors; v++) {
        lane texel[4];
        ET_VARIANT(et_read_texels)(slot, x[v], y[v], wanted, texel);
        for (int c = 0; c < 4; c++)
            if (channels[c])
                channels[c][v] = texel[c];
    }
}
