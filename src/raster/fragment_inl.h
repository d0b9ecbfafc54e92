/* A vector of pixels as a fragment shader sees them: depth, and attributes from their owners' planes. */
#ifndef ET_RASTER_FRAGMENT_INL_H
#define ET_RASTER_FRAGMENT_INL_H

#include "raster/setup_inl.h"
#include "sample/sampler.h"

/* How window depth becomes a key of et_tile. */
typedef struct depth_scale {
    float largest_code; /* 0 for a float, whose bits are its code */
    int32_t flip;       /* all ones where greater depth is nearer */
    et_conversion conversion;
} depth_scale;

ET_INLINE depth_scale depth_scale_of(const et_raster *raster)
{
    const et_format format = raster->request.depth_format;
    return (depth_scale){format == ET_FORMAT_R32F ? 0 : (float)((1 << et_formats[format].bits[0]) - 1),
                         -(int32_t)raster->request.greater_is_nearer, raster->conversion};
}

ET_INLINE vint depth_key(const depth_scale *scale, vfloat depth)
{
    const vfloat clamped = vec_clamp(depth, 0, 1);
    return (scale->largest_code == 0 ? (vint)clamped
                                     : code_round(clamped, scale->largest_code, scale->conversion)) ^
           scale->flip;
}

/* The key of a cleared depth buffer. */
ET_INLINE int32_t depth_key_of_far(const et_raster *raster)
{
    const depth_scale scale = depth_scale_of(raster);
    return depth_key(&scale, vec_splat(raster->request.greater_is_nearer ? 0 : 1))[0];
}

/* The index of a pixel of the tile, given in the frame's coordinates. */
ET_INLINE int tile_index(int x, int y)
{
    const int column = x & (ET_TILE_SIDE - 1), row = y & (ET_TILE_SIDE - 1);
    return (row / ET_BLOCK_SIDE * ET_BLOCKS_A_ROW + column / ET_BLOCK_SIDE) * ET_BLOCK_PIXELS +
           row % ET_BLOCK_SIDE * ET_BLOCK_SIDE + column % ET_BLOCK_SIDE;
}

/* The lane's pixels of a tile's depths or owners. */
ET_INLINE vint tile_load(const int32_t *values, lane_place at)
{
    return quads_load(values + tile_index(at.x, at.y), ET_BLOCK_PIXELS);
}

ET_INLINE void tile_store(int32_t *values, lane_place at, vint row)
{
    quads_store(values + tile_index(at.x, at.y), ET_BLOCK_PIXELS, row);
}

/* Most vectors have one or two owners, whose planes are cheaper to broadcast than to gather. */
typedef enum owner_mix {
    ONE_OWNER,
    TWO_OWNERS,
    MANY_OWNERS
} owner_mix;

typedef struct fragments {
    owner_mix mix;
    const float *planes[ET_LANES < 2 ? 2 : ET_LANES]; /* of each lane, or of the one or two owners */
    vmask has_first_owner;
    vfloat x, y;
    vfloat w;
    vint id; /* the draw plus 1; 0 on the background */
} fragments;

/* `mix` is that of the fragments, as a constant where it is known. */
ET_INLINE void fragments_plane(const fragments *pixels, owner_mix mix, ptrdiff_t index, vfloat words[4])
{
    if (mix == MANY_OWNERS) {
        quads_gather(pixels->planes, index * ET_PLANE_WORDS, words);
        return;
    }
    ET_UNROLL
    for (int k = 0; k < ET_PLANE_WORDS; k++) {
        words[k] = vec_splat(pixels->planes[0][index * ET_PLANE_WORDS + k]);
        if (mix == TWO_OWNERS)
            words[k] = vec_select(pixels->has_first_owner, words[k],
                                  vec_splat(pixels->planes[1][index * ET_PLANE_WORDS + k]));
    }
}

/* Once the planes and the coordinates are set. */
ET_INLINE void fragments_begin(fragments *pixels, owner_mix mix)
{
    vfloat words[4];
    fragments_plane(pixels, mix, 0, words);
    pixels->w = 1.0f / plane_at((vplane){words[0], words[1], words[2]}, pixels->x, pixels->y);
    pixels->id = (vint)words[3];
}

ET_INLINE vplane fragments_vplane(const fragments *pixels, owner_mix mix, int index)
{
    vfloat words[4];
    fragments_plane(pixels, mix, index, words);
    return (vplane){words[0], words[1], words[2]};
}

ET_INLINE vfloat fragments_varying(const fragments *pixels, owner_mix mix, int varying)
{
    return plane_at(fragments_vplane(pixels, mix, 1 + varying), pixels->x, pixels->y) * pixels->w;
}

ET_INLINE lane3 fragments_varying3(const fragments *pixels, owner_mix mix, int first)
{
    return (lane3){{fragments_varying(pixels, mix, first)},
                   {fragments_varying(pixels, mix, first + 1)},
                   {fragments_varying(pixels, mix, first + 2)}};
}

/* gl_FrontFacing ? normal : -normal, for a double-sided draw. */
ET_INLINE lane3 fragments_facing_normal(const fragments *pixels, owner_mix mix)
{
    vfloat words[4];
    fragments_plane(pixels, mix, 1 + ET_VARYING_NORMAL, words);
    const vint sign = (vint)words[3];
    const lane3 normal = fragments_varying3(pixels, mix, ET_VARYING_NORMAL);
    return (lane3){{(vfloat)((vint)normal.x.value ^ sign)},
                   {(vfloat)((vint)normal.y.value ^ sign)},
                   {(vfloat)((vint)normal.z.value ^ sign)}};
}

/* The flat varying. */
ET_INLINE vint fragments_vertex_section(const fragments *pixels, owner_mix mix)
{
    vfloat words[4];
    fragments_plane(pixels, mix, 1, words);
    return (vint)words[3];
}

ET_INLINE const float *slot_planes(const et_tile *tile, int32_t slot)
{
    return tile->planes + (ptrdiff_t)slot * tile->raster->plane_words;
}

/* Finds the planes of a vector of pixels along a row, from the first's place among the tile's owners. */
ET_INLINE void fragments_locate(const et_tile *tile, const int32_t *first, fragments *pixels)
{
    const vint owners = quads_load(first, ET_BLOCK_PIXELS);
    const int32_t last = first[tile_index(ET_LANES - 1, 0)];
    pixels->has_first_owner = vint_equal(owners, vint_splat(*first));
    pixels->planes[0] = slot_planes(tile, *first);
    pixels->mix = ONE_OWNER;
    if (mask_all(pixels->has_first_owner))
        return;
    pixels->planes[1] = slot_planes(tile, last);
    pixels->mix = TWO_OWNERS;
    if (mask_all(mask_or(pixels->has_first_owner, vint_equal(owners, vint_splat(last)))))
        return;
    pixels->mix = MANY_OWNERS;
    ET_UNROLL
    for (int i = 1; i < ET_LANES; i++)
        pixels->planes[i] = slot_planes(tile, first[tile_index(i, 0)]);
}

/* Finds the ids of the lane's pixels, and makes them ready for any varying that the request needs. */
ET_INLINE void fragments_at(const et_tile *tile, lane_place at, fragments *pixels)
{
    if (!tile->raster->request.needs) {
        *pixels = (fragments){.id = tile_load(tile->owners, at)};
        return;
    }
    pixels->planes[1] = NULL; /* GCC cannot tell that one owner leaves it unread */
    pixels->x = vec_from_int(place_columns(at));
    pixels->y = vec_splat((float)at.y);
    fragments_locate(tile, tile->owners + tile_index(at.x, at.y), pixels);
    fragments_begin(pixels, pixels->mix);
}

ET_INLINE vpixel pixel_splat(const float color[4])
{
    return (vpixel){{vec_splat(color[0]), vec_splat(color[1]), vec_splat(color[2]), vec_splat(color[3])}};
}

ET_INLINE vpixel pixel_select(vmask mask, vpixel yes, vpixel no)
{
    ET_UNROLL
    for (int channel = 0; channel < 4; channel++)
        no.channel[channel] = vec_select(mask, yes.channel[channel], no.channel[channel]);
    return no;
}

/* Four words for each id: a colour, or the bytes of a pixel. Id 0 is the background's. */
typedef float palette_entry[4];

/* Room for the ids 0 to `last`, and for whole vectors of them. Scratch memory; NULL if it ran out. */
ET_INLINE palette_entry *palette_allocate(et_context *context, size_t last)
{
    palette_entry *entries = et_scratch(context, (last + ET_LANES) * sizeof *entries);
    if (entries)
        memset(entries + last, 0, ET_LANES * sizeof *entries);
    return entries;
}

ET_INLINE vpixel palette_gather(palette_entry *entries, vint ids)
{
    const float *records[ET_LANES];
    ET_UNROLL
    for (int i = 0; i < ET_LANES; i++)
        records[i] = entries[ids[i]];
    vpixel pixel;
    quads_gather(records, 0, pixel.channel);
    return pixel;
}

/* A bit for each fragment of one triangle, which has these planes, that the alpha mask keeps. Masks are
 * decided at the centre of the pixel, whichever sample is being drawn. `x` and `y` count from the tile's
 * first pixel. */
ET_INLINE unsigned alpha_passes(const et_tile *tile, const et_draw *draw, const float *planes, vint x, vint y)
{
    const float centre = 0.5f - tile->raster->grid.centre;
    fragments pixels;
    pixels.mix = ONE_OWNER;
    pixels.planes[0] = planes;
    pixels.x = vec_from_int(x + tile->area.x0) + centre;
    pixels.y = vec_from_int(y + tile->area.y0) + centre;
    fragments_begin(&pixels, ONE_OWNER);
    return tile->raster->request.shaders.mask(&pixels, draw, tile->raster->conversion.unorm);
}

#endif
