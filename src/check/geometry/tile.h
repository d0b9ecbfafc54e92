/* The check of one tile, on range lanes. A vector of pixels is a block four wide, which small triangles fill
 * better than a run of a row. */
#ifndef ET_CHECK_GEOMETRY_TILE_H
#define ET_CHECK_GEOMETRY_TILE_H

#include "check/geometry/geometry.h"
#include "check/geometry/triangle.h"
#include "lane/vec_lanes.h"
#include "raster/quads_inl.h"
#include "sample/target.h"

enum {
    MAX_OUTPUTS = 6,
    MAX_CHANNELS = 17, /* three buffers of four, depth, and two integers in halves */
    SPARE_CHANNELS = 3 /* an output may write four channels where it has one */
};

typedef struct check_output {
    et_buffer buffer;
    const et_slot *slot;
    const et_judgement *judgement; /* NULL if it is to be bounded */
    int first_channel, channels;
    int fault_cost; /* where no candidate explains a pixel, the one whose faults cost least takes the blame */
    float units;    /* of its tally, in a value of 1 */
} check_output;

typedef struct binned_draws {
    et_draw_list list;
    et_bins bins;
} binned_draws;

typedef struct check_job {
    et_pass pass;
    const et_pass_call *call;
    binned_draws drawn;
    /* Where a line's visibility depends on it: the outlined objects for the hull, the others for the
     * silhouette. */
    binned_draws beside;
    bool has_one_color;       /* of lines */
    const float *line_color;  /* in the silhouette, of a draw that has none of its own */
    et_buffer_set attributes; /* position, normal and albedo, as far as the outputs need them */
    float depth_step;         /* of the depth test's format; 0 for a float */
    float srgb[256];          /* the value of each code */
    check_output outputs[MAX_OUTPUTS];
    int output_count, channel_count;
    unsigned id_output,
        albedo_output; /* the bit of each among the outputs; 0 unless it is one, in one word */
    bool has_mask;     /* some output's judgement */
    bool judges;       /* otherwise it writes bounds */
} check_job;

enum {
    BLOCK_WIDTH = 4,
    BLOCK_HEIGHT = ET_LANES / BLOCK_WIDTH,
    TILE_COLUMNS = ET_CHECK_TILE_WIDTH / BLOCK_WIDTH,
    TILE_BLOCKS = TILE_COLUMNS * (ET_CHECK_TILE_HEIGHT / BLOCK_HEIGHT)
};

/* The first pixel of a block, in the frame. */
typedef struct block_place {
    int x, y;
} block_place;

/* Visits the blocks that a rectangle touches. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `at` is a name being declared */
#define ET_EACH_BLOCK(at, rect)                                                                              \
    for (block_place at = {0, (rect).y0 & -BLOCK_HEIGHT}; at.y < (rect).y1; at.y += BLOCK_HEIGHT)            \
        for (at.x = (rect).x0 & -BLOCK_WIDTH; at.x < (rect).x1; at.x += BLOCK_WIDTH)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Within its tile. */
ET_INLINE unsigned block_index(block_place at)
{
    return (unsigned)at.y % ET_CHECK_TILE_HEIGHT / BLOCK_HEIGHT * TILE_COLUMNS +
           (unsigned)at.x % ET_CHECK_TILE_WIDTH / BLOCK_WIDTH;
}

ET_INLINE vint block_columns(block_place at)
{
    return (vint_ramp() & (BLOCK_WIDTH - 1)) + at.x;
}

ET_INLINE vint block_rows(block_place at)
{
    return (vint_ramp() >> 2) + at.y;
}

ET_INLINE vmask block_within(block_place at, et_rect rect)
{
    const vint x = block_columns(at), y = block_rows(at);
    const vint outside = (x - rect.x0) | (rect.x1 - 1 - x) | (y - rect.y0) | (rect.y1 - 1 - y);
    return vint_less(vint_splat(-1), outside);
}

ET_INLINE void block_copy_rows(const et_image *image, block_place at, int rows, size_t row_bytes,
                               size_t pixel_bytes, char *packed, bool to_image)
{
    ET_UNROLL_4
    for (int row = 0; row < rows; row++, packed += BLOCK_WIDTH * pixel_bytes) {
        char *pixels = pixel_address(image, at.x, at.y + row, (int)pixel_bytes);
        memcpy(to_image ? pixels : packed, to_image ? packed : pixels, row_bytes);
    }
}

/* Copies the part of a block that lies in the image, from or to its pixels in the order of the lanes. */
ET_INLINE void block_copy_as(const et_image *image, size_t bytes, block_place at, char *packed, bool to_image)
{
    const int columns = et_min(image->width - at.x, BLOCK_WIDTH),
              rows = et_min(image->height - at.y, BLOCK_HEIGHT);
    if (columns == BLOCK_WIDTH && rows == BLOCK_HEIGHT) {
        block_copy_rows(image, at, BLOCK_HEIGHT, BLOCK_WIDTH * bytes, bytes, packed, to_image);
        return;
    }
    if (!to_image)
        memset(packed, 0, ET_LANES * bytes);
    block_copy_rows(image, at, rows, (size_t)columns * bytes, bytes, packed, to_image);
}

ET_INLINE void block_copy(const et_image *image, block_place at, char packed[ET_PIXELS_BYTES], bool to_image)
{
    const size_t bytes = (size_t)et_formats[image->format].bytes;
    if (bytes == 4)
        block_copy_as(image, 4, at, packed, to_image);
    else if (bytes == 8)
        block_copy_as(image, 8, at, packed, to_image);
    else
        block_copy_as(image, bytes, at, packed, to_image);
}

ET_NOINLINE vwords block_words_copied(const et_image *image, block_place at)
{
    char packed[ET_PIXELS_BYTES];
    block_copy(image, at, packed, false);
    return words_load(packed, et_formats[image->format].bytes, ET_LANES);
}

/* `bytes` is the size of a pixel. Whole words go straight into registers. */
ET_INLINE vwords block_words_as(const et_image *image, int bytes, block_place at)
{
    if ((bytes != 4 && bytes != 8) || at.x + BLOCK_WIDTH > image->width ||
        at.y + BLOCK_HEIGHT > image->height)
        return block_words_copied(image, at);
    const float *rows[BLOCK_HEIGHT];
    ET_UNROLL
    for (int row = 0; row < BLOCK_HEIGHT; row++)
        rows[row] = (const void *)pixel_address(image, at.x, at.y + row, bytes);
    const vfloat left = quads_join(rows, 1, 0);
    if (bytes == 4)
        return (vwords){{(vint)left}};
    const vfloat right = quads_join(rows, 1, 4);
    return (vwords){{(vint)ET_QUADS_SHUFFLE(left, right, 0x88), (vint)ET_QUADS_SHUFFLE(left, right, 0xdd)}};
}

ET_INLINE vwords block_words(const et_image *image, block_place at)
{
    return block_words_as(image, et_formats[image->format].bytes, at);
}

/* A tile's rows are short and far apart, which the processor does not foresee, and it drops prefetches that
 * come all at once. So each block asks for its share of a row of blocks: a vector of pixels. */
ET_INLINE void prefetch_share_of(const et_image *image, int bytes, block_place at, bool is_due)
{
    const int x = at.x & -ET_LANES, y = at.y + (at.x & (ET_LANES - 1)) / BLOCK_WIDTH;
    if (x + ET_LANES > image->width || y >= image->height)
        return;
    for (int offset = 0; offset < ET_LANES * bytes; offset += 64)
        if (is_due)
            __builtin_prefetch(pixel_address(image, x, y, bytes) + offset, 0, 3);
        else
            __builtin_prefetch(pixel_address(image, x, y, bytes) + offset, 0, 2);
}

/* Of its own tile, or of one `ahead` of it. */
ET_INLINE void prefetch_share(const et_image *image, int bytes, block_place at, int ahead)
{
    prefetch_share_of(image, bytes, (block_place){at.x + ahead * ET_CHECK_TILE_WIDTH, at.y}, false);
}

/* Of the row of blocks that comes next, into the nearest cache. */
ET_INLINE void prefetch_next_blocks(const et_image *image, int bytes, block_place at)
{
    at.y += BLOCK_HEIGHT;
    if (at.y % ET_CHECK_TILE_HEIGHT == 0)
        at = (block_place){at.x + ET_CHECK_TILE_WIDTH, at.y - ET_CHECK_TILE_HEIGHT};
    prefetch_share_of(image, bytes, at, true);
}

ET_INLINE void zero_in(const et_image *image, et_rect tile)
{
    const int bytes = et_formats[image->format].bytes;
    const size_t row_bytes = (size_t)(tile.x1 - tile.x0) * (size_t)bytes;
    for (int y = tile.y0; y < tile.y1; y++)
        if (row_bytes == ET_CHECK_TILE_WIDTH) /* a row of states takes no call */
            memset(pixel_address(image, tile.x0, y, bytes), 0, ET_CHECK_TILE_WIDTH);
        else
            memset(pixel_address(image, tile.x0, y, bytes), 0, row_bytes);
}

/* A block's bounds in a buffer's format, as a buffer of one row. */
typedef struct block_buffer {
    char lower[ET_PIXELS_BYTES], upper[ET_PIXELS_BYTES];
    et_slot slot;
} block_buffer;

static const lane_place whole_block = {0, 0, ET_LANES};

ET_INLINE void block_buffer_open(block_buffer *buffer, const et_slot *like)
{
    buffer->slot = *like;
    buffer->slot.image = (et_image){buffer->lower, ET_LANES, 1, 0, like->image.format};
    buffer->slot.upper = (et_image){buffer->upper, ET_LANES, 1, 0, like->image.format};
}

/* Integers go as two channels of 16 bits, which floats hold exactly. */
ET_INLINE void integer_to_halves(vint value, lane halves[2])
{
    halves[0] = lane_exact(vec_from_int(value & 0xffff));
    halves[1] = lane_exact(vec_from_int(value >> 16 & 0xffff));
}

/* A triangle at a block of pixels. */
typedef struct fragment {
    lane_mask covers; /* `surely` leaves it open whether an edge that is within reach excludes the sample */
    vfloat x, y;      /* from the first pixel of the triangle's box */
    vfloat thinness;
    vfloat radius; /* a GPU's values are the true ones of a point no further than this along each axis */
    vfloat weight; /* bounds the sum of the magnitudes of the vertices' weights there */
    lane depth;    /* window depth; softpipe stores it without clamping it */
} fragment;

ET_INLINE vfloat plane_at(const et_plane *plane, const fragment *f)
{
    return (plane->origin + plane->per_y * f->y) + plane->per_x * f->x;
}

ET_INLINE float plane_slope(const et_plane *plane)
{
    return fabsf(plane->per_x) + fabsf(plane->per_y);
}

ET_INLINE vfloat interpolant_error(const et_interpolant *interpolant, const fragment *f)
{
    return interpolant->fixed_error + interpolant->thin_error * f->thinness +
           interpolant->vertex_error * f->weight;
}

/* fragment_shader.c */

/* A triangle, ready to be shaded. */
typedef struct surface {
    const et_draw *draw;
    uint32_t id, section;
    unsigned flat_outputs; /* a bit for each of the job's that is the same all over the draw */
    bool is_turned;        /* it is shaded as if snapping had turned it over */
    et_attributes attributes;
} surface;

/* Fills the channels of some of the job's outputs, a bit for each, with what gbuffer.frag may write. */
void ET_VARIANT(et_fragment_shade)(const check_job *job, unsigned outputs, const surface *s,
                                   const fragment *f, lane *values);

/* Whether the fragment's alpha reaches the draw's cutoff. */
lane_mask ET_VARIANT(et_fragment_alpha_test)(const check_job *job, const surface *s, const fragment *f);

/* pixels.c */

/* What the candidates so far leave at the pixels of a block: their union, or how well they match what is
 * stored. */
typedef struct block_outcome {
    vint faults; /* of the closest candidate: a bit for each output that it fails, under the sum of their
                    costs */
    vint undecided, undefined; /* a bit for each output that some candidate leaves so */
    /* Of each output, in any candidate: the widest range, and the greatest sum of the ranges' widths. */
    vfloat widest[MAX_OUTPUTS], widths[MAX_OUTPUTS];
    lane ranges[MAX_CHANNELS]; /* the union, or those of the closest candidate */
} block_outcome;

/* The pixels of a tile. One block is open at a time, so that all its work stays in the nearest cache. */
typedef struct tile_pixels {
    const check_job *job;
    et_rect wanted;
    et_tally *tallies;          /* one for each output, if the job judges */
    vfloat widths[MAX_OUTPUTS]; /* on their way to the tallies */
    block_place at;
    bool takes_union; /* or else it matches the candidates with what is stored */
    block_outcome outcome;
    stored_value stored[MAX_CHANNELS];
    /* For shortcuts. */
    uint32_t settled_id; /* of a draw whose flat outputs are the only legal values at `settled`; or 0 */
    vmask settled;
    bool has_blank, has_decoded;
    vwords blank[MAX_OUTPUTS];
    vint decoded[MAX_OUTPUTS]; /* the first word of each output's pixels, of the block in `stored` */
} tile_pixels;

/* Whether blocks of this format often repeat, and one word a pixel tells that they do. */
ET_INLINE bool repeats_by_words(const et_format_info *format)
{
    return format->bytes <= 4 && format->kind != ET_KIND_FLOAT;
}

/* The first `channels` of a block of the slot's image. */
void ET_VARIANT(et_block_load_stored)(const et_slot *slot, block_place at, int channels,
                                      stored_value *stored);
/* The least and the greatest that a GPU may store for a value. `stored` may be `value`. */
void ET_VARIANT(et_block_round)(const et_slot *like, const lane value[4], lane stored[4]);

/* Starts on the `wanted` part of a tile. A judged pixel is decided and legal unless closing its block says
 * otherwise. */
void ET_VARIANT(et_pixels_begin)(tile_pixels *pixels, const check_job *job, et_rect wanted,
                                 et_tally *tallies);
void ET_VARIANT(et_pixels_end)(const tile_pixels *pixels);

/* Opens a block, with no candidates. */
void ET_VARIANT(et_pixels_open)(tile_pixels *pixels, block_place at, bool takes_union);
void ET_VARIANT(et_pixels_add)(tile_pixels *pixels, vmask where, const lane *values);
/* The same for a fragment of the G-buffer, which it shades. */
void ET_VARIANT(et_pixels_add_shaded)(tile_pixels *pixels, const surface *s, const fragment *f);
/* Notes where a line may be there or not. */
void ET_VARIANT(et_pixels_note_either)(tile_pixels *pixels, vmask where);
/* Stores the block's bounds; or writes its states, and counts them in the tally of each output. */
void ET_VARIANT(et_pixels_close)(tile_pixels *pixels);

/* A shortcut for blocks whose only candidate is the background. The first is told of one that was just
 * judged. The second is true if a block is stored as one that was decided and legal, and so need not be
 * opened. */
void ET_VARIANT(et_pixels_note_blank)(tile_pixels *pixels);
bool ET_VARIANT(et_pixels_repeat_blank)(const tile_pixels *pixels, block_place at);

/* depth_test.c */

static const double PIXEL_CENTRE[2] = {0.5, 0.5};

/* A triangle that may be visible somewhere in the tile. */
typedef struct candidate {
    const et_bin_entry *entry;
    bool is_cut_out; /* by an alpha mask */
    et_triangle_setup setup;
    surface surface; /* its draw is NULL until it is first shaded */
} candidate;

enum {
    KEPT_CANDIDATES = 2048,
    KEPT_FRAGMENTS = 64 * TILE_BLOCKS,
    END_OF_LIST = 0
};

typedef struct fragment_link {
    uint16_t next, candidate;
} fragment_link;

/* The fragments that could win when they were drawn, as a list for each block, in the order of the bins. */
typedef struct fragment_lists {
    int candidate_count, count;
    bool have_overflowed; /* so they lack some, and must be made again, a batch at a time */
    uint16_t last[TILE_BLOCKS];
    fragment_link links[TILE_BLOCKS + KEPT_FRAGMENTS]; /* the first are the heads of the lists */
    vfloat least_keys[KEPT_FRAGMENTS];                 /* NaN where a fragment surely is not */
    candidate candidates[KEPT_CANDIDATES];
} fragment_lists;

/* Depth keys of the fragments at a block. The least key wins. */
typedef struct block_depths {
    vfloat limit;         /* of the best that is surely there; infinite if there is none */
    lane of_the_possible; /* empty if there are none */
    /* The nearest fragments that may be missing only because an edge is within reach: the range of their
     * depth keys, and the sum of the hashes of those edges. */
    lane patch;
    vint open_edges;
} block_depths;

/* Which of the fragments at a pixel is drawn. */
typedef enum fragment_order {
    NEAREST_WINS,
    FIRST_DRAWN_WINS,
    ANY_WINS /* they all look the same, so only coverage is wanted */
} fragment_order;

/* A number for each block, by block_index, and room to load a group at any of them. */
typedef float block_values[TILE_BLOCKS + BLOCK_HEIGHT * TILE_COLUMNS];

typedef struct depth_test {
    const check_job *job;
    const binned_draws *draws; /* of the last run, whose vertices are in the cache; at first NULL */
    const double *sample;
    et_rect tile;
    fragment_order order;
    bool guesses_limits;          /* from `scene_farthest` */
    bool tests_each_fragment;     /* against `scene_depth` */
    lane_mask shown[TILE_BLOCKS]; /* where the winner is written, not the background */
    et_vertex_cache cache;
    block_depths blocks[TILE_BLOCKS];
    lane scene_depth[TILE_BLOCKS];
    block_values block_limits; /* no limit in a block is greater; NaN if it takes no more fragments */
    block_values scene_nearest, scene_farthest;
    fragment_lists lists;
    block_outcome unfinished[TILE_BLOCKS]; /* between batches */
} depth_test;

/* The blocks that a rectangle of pixels touches. */
ET_INLINE et_rect blocks_of(et_rect box)
{
    return (et_rect){(int)((unsigned)box.x0 / BLOCK_WIDTH), (int)((unsigned)box.y0 / BLOCK_HEIGHT),
                     (int)((unsigned)(box.x1 - 1) / BLOCK_WIDTH) + 1,
                     (int)((unsigned)(box.y1 - 1) / BLOCK_HEIGHT) + 1};
}

/* A group is a block of blocks, with a lane for each. This visits the groups that cover a rectangle of
 * blocks, from its corner. `first` counts blocks. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `first` is a name being declared */
#define ET_EACH_GROUP(first, blocks)                                                                         \
    for (block_place first = {0, (blocks).y0}; first.y < (blocks).y1; first.y += BLOCK_HEIGHT)               \
        for (first.x = (blocks).x0; first.x < (blocks).x1; first.x += BLOCK_WIDTH)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The pixels of a group's block `i`. */
ET_INLINE block_place group_member(block_place first, unsigned i)
{
    return (block_place){(first.x + (int)(i % BLOCK_WIDTH)) * BLOCK_WIDTH,
                         (first.y + (int)(i / BLOCK_WIDTH)) * BLOCK_HEIGHT};
}

/* Lanes beyond the tile get any value. */
ET_INLINE vfloat group_load(const block_values values, block_place first)
{
    return (vfloat)quads_load((const int32_t *)values + block_index(group_member(first, 0)), TILE_COLUMNS);
}

/* For a group of ET_EACH_BLOCK, which lies within the tile. */
ET_INLINE void group_store(block_values values, block_place first, vfloat group)
{
    quads_store((int32_t *)values + block_index(group_member(first, 0)), TILE_COLUMNS, (vint)group);
}

/* The nearest fragment, where there is one. */
ET_INLINE lane winning_key(const block_depths *block)
{
    return (lane){block->of_the_possible.lower, vec_min(block->limit, block->of_the_possible.upper)};
}

ET_INLINE lane_mask is_covered(const block_depths *block)
{
    return (lane_mask){vec_less(block->limit, vec_splat(INFINITY)),
                       vec_less(block->of_the_possible.lower, vec_splat(INFINITY))};
}

/* Window depth as a key, which is less where it is nearer. */
ET_INLINE lane depth_key_of(const check_job *job, lane depth)
{
    const lane key = job->call->settings->depth.reversed ? lane_neg(depth) : depth;
    return (lane){key.lower - job->depth_step, key.upper + job->depth_step};
}

/* `in_front` is whether a line is no farther than the scene. */
ET_INLINE lane_mask visibility_test(et_visibility visibility, lane_mask in_front)
{
    return visibility == ET_VISIBILITY_HIDDEN ? lane_not(in_front) : in_front;
}

/* Finds the farthest that the visible fragment of each pixel can be, and lists the fragments. The job, the
 * tile and the rules are already set. `sample` is its offset in the pixel. */
void ET_VARIANT(et_depth_test_run)(depth_test *test, const binned_draws *draws, const double sample[2]);

/* After a run whose lists overflowed, fills them with the next batch of fragments. False if that is the last.
 */
bool ET_VARIANT(et_depth_test_list_batch)(depth_test *test, et_bin_cursor *cursor);

/* candidates.c */

/* Sets up the triangle's surface, for the job's outputs and for its alpha mask. */
void ET_VARIANT(et_surface_make)(const depth_test *test, candidate *triangle);

/* Receives each block while it is open. */
typedef void block_function(tile_pixels *pixels, void *user);

/* After a run, opens each block, adds every candidate, and hands it to `then`; or closes it, if that is NULL.
 * The candidates are each fragment that may be as near as the limit, and the background where none is sure.
 */
void ET_VARIANT(et_candidates_add)(depth_test *test, tile_pixels *pixels, block_function *then, void *user);

/* passes.c */

/* Draws the job's pass, and closes each block. */
void ET_VARIANT(et_pass_check)(depth_test *test, tile_pixels *pixels);

#endif
