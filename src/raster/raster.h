/* The tile rasterizer. Chunks of triangles are transformed, clipped and binned in parallel. Then each tile
 * finds, in cache, which triangle owns each of its pixels, and a pass shades every pixel once. */
#ifndef ET_RASTER_RASTER_H
#define ET_RASTER_RASTER_H

#include "base/rect.h"
#include "image/texel.h"
#include "lane/variant.h"
#include "raster/scene.h"

enum {
    ET_TILE_SHIFT = 6,
    ET_TILE_SIDE = 1 << ET_TILE_SHIFT,
    ET_TILE_PIXELS = ET_TILE_SIDE * ET_TILE_SIDE,
    ET_BLOCK_SIDE = 4,
    ET_BLOCK_PIXELS = ET_BLOCK_SIDE * ET_BLOCK_SIDE,
    ET_BLOCKS_A_ROW = ET_TILE_SIDE / ET_BLOCK_SIDE,
    ET_TILE_BLOCKS = ET_BLOCKS_A_ROW * ET_BLOCKS_A_ROW,
    /* Triangles that a tile remembers at once. When they run out, those that own no pixel are forgotten. */
    ET_TILE_SLOTS = 2 * ET_TILE_PIXELS,
    /* A side of the frame is at most this many steps of the sub-pixel grid, so a tile's edges fit 32 bits. */
    ET_MAX_GRID_STEPS = 1 << 22
};

/* Where each interpolated attribute starts. */
typedef enum et_varying {
    ET_VARYING_POSITION = 0,
    ET_VARYING_NORMAL = 3,
    ET_VARYING_COLOR = 6,
    ET_VARYING_UV = 10,
    ET_VARYING_COUNT = 12
} et_varying;

/* What a pass reads of the triangles that own its pixels. */
enum {
    ET_NEEDS_POSITION = 1,
    ET_NEEDS_NORMAL = 2,
    ET_NEEDS_ALBEDO = 4,
    ET_NEEDS_VERTEX_SECTION = 8
};

/* Which of the fragments that pass the depth test owns a pixel. */
typedef enum et_winner {
    ET_WINNER_NEAREST,        /* the earliest at equal depth */
    ET_WINNER_NEAREST_LATEST, /* the latest at equal depth */
    ET_WINNER_FIRST,
    ET_WINNER_ANY /* there is no test */
} et_winner;

/* Their layout depends on the instruction set: see vertex_inl.h and fragment_inl.h. */
struct vertex_indices;
struct clip_positions;
struct vertex_varyings;
struct fragments;

/* A vertex shader is in two parts, as few triangles get so far that their varyings are needed. */
typedef void et_position_shader(const et_vertex_stage *stage, const et_placed_draw *placed,
                                const struct vertex_indices *indices, struct clip_positions *restrict clip);
typedef void et_varyings_shader(const et_vertex_stage *stage, const et_placed_draw *placed, unsigned needs,
                                const struct vertex_indices *indices, struct vertex_varyings *varyings);
/* The part of a fragment shader that discards: a bit for each fragment of one triangle that it keeps. */
typedef unsigned et_mask_shader(const struct fragments *pixels, const et_draw *draw, et_unorm_rule rule);

/* All are of the context's instruction set. */
typedef struct et_shaders {
    et_position_shader *position;
    et_varyings_shader *varyings; /* may be NULL where there are no needs and no alpha masks */
    et_mask_shader *mask;         /* NULL if alpha masks are ignored */
} et_shaders;

typedef struct et_raster_request {
    et_context *context;
    const et_scene *scene;
    et_vertex_stage stage;
    et_shaders shaders;
    bool takes_shortcuts;
    bool has_costly_vertices; /* so that shading each once, and gathering it back, pays */
    bool only_outlined;
    et_cull cull;
    bool is_multisampled;
    unsigned needs;
    et_format depth_format; /* from et_depth_test_format() */
    bool greater_is_nearer;
    et_winner winner;
} et_raster_request;

/* A triangle in window coordinates, its corners ordered so that its snapped area is positive. */
typedef struct et_triangle_record {
    float x[3];
    uint32_t draw;
    float y[3];
    uint32_t triangle;
    float z[3];
    uint8_t is_exchanged; /* the two corners that do not provoke */
    uint8_t is_clipped;   /* three et_clip_vertex follow the record, in their order before any exchange */
    uint8_t first_column, last_column; /* of tiles */
} et_triangle_record;

typedef struct et_clip_vertex {
    float clip[4];
    float varyings[ET_VARYING_COUNT];
} et_clip_vertex;

enum {
    ET_RECORD_UNIT = 16,   /* bytes; records are addressed in these */
    ET_RUN_LENGTH_BITS = 4 /* a run of records is their address, and below it their count less 1 */
};

/* A run of the scene's triangles. There is a bin for each tile, and then one for each row of tiles, where
 * wide triangles go so that their memory does not grow with their area. */
typedef struct et_chunk {
    _Alignas(64) et_block *records;
    et_block *entries;  /* while binning, which tiles each run reaches */
    et_block *binned;   /* runs of records, bin by bin and in order */
    uint32_t *bin_ends; /* in `binned`; element -1 is 0 */
    size_t work;        /* roughly, how many triangles the tiles will set up */
    et_status status;
} et_chunk;

/* The grid that vertices snap to. */
typedef struct et_grid {
    int bits;
    float centre; /* taken off a window coordinate first: 0.5, or 0 when multisampling */
    int tie_sign; /* +1 where a level edge owns its samples if the triangle lies at higher rows, else -1 */
} et_grid;

typedef struct et_raster {
    et_raster_request request;
    et_grid grid;
    et_conversion conversion;
    et_placed_draw *draws;
    uint32_t *first_triangles; /* of each draw, and then the total; a draw that is left out has none */
    float **shaded; /* NULL, or for each draw NULL or the clip position of each of et_shaded_vertices() */
    bool has_alpha_masks;
    /* llvmpipe keeps the provoking vertex in its place when it turns a triangle over, and when it makes a
     * fan. That order changes nothing but the rounding of its planes, so snapped planes do not follow it. */
    bool keeps_first_vertex;
    int plane_words; /* of a slot */
    int columns, rows;
    et_chunk *chunks;
    int chunk_count;
    struct et_tile *tiles; /* one for each worker */
} et_raster;

/* A plane is four words: its value at pixel (0, 0), its slopes along x and y, and a spare. A triangle has
 * one for 1 / w, whose spare is its id, then one for each varying. The next spare is its section, and that of
 * the normal's x is a sign bit, set on the back of a double-sided draw. */
enum {
    ET_PLANE_WORDS = 4,
    ET_ALL_PLANE_WORDS = ET_PLANE_WORDS * (1 + ET_VARYING_COUNT)
};

/* Pixels are held in 4x4 blocks, row by row. */
typedef struct et_tile {
    /* Depth as a key, which is less where it is nearer. A fragment passes if its own key is less. */
    _Alignas(64) int32_t depths[ET_TILE_PIXELS];
    /* 0 for none. Otherwise a slot if the request has any needs, else the draw plus 1. */
    int32_t owners[ET_TILE_PIXELS];
    /* No key in the block is greater. A 4x4 of these may be read from any block on, hence the padding. */
    int32_t farthest[ET_TILE_BLOCKS + ET_BLOCK_SIDE * ET_BLOCKS_A_ROW];
    _Alignas(64) int32_t known_masks[ET_TILE_PIXELS]; /* cover_fast.c keeps them between samples */
    const et_raster *raster;
    et_rect area;
    int slot_count; /* slot 0 is the background's */
    const et_triangle_record *slots[ET_TILE_SLOTS];
    uint16_t slot_marks[ET_TILE_SLOTS];
    _Alignas(64) float planes[ET_TILE_SLOTS * ET_ALL_PLANE_WORDS];
} et_tile;

/* Checks the scene and bins its triangles, in the context's scratch memory. */
et_status et_raster_prepare(const et_raster_request *request, et_raster *raster, et_error *error);

/* et_bake_normals(), with the normals at `offset` in the block, which is NULL if memory ran out. It refuses a
 * bad index, but does not name it. */
et_status et_bake_normals_into(et_context *context, const et_hull_settings *hull, et_placed_draw *draws,
                               size_t count, et_block *block, size_t offset, et_error *error);

/* bake_kept.c: checks the indices and bakes as et_bake_normals() does, unless the context has kept the
 * normals of the same meshes. They last until its next call. */
et_status et_bake_normals_once(const et_raster_request *request, et_placed_draw *draws, et_error *error);

typedef void et_shade_function(const void *shared, et_tile *tile);

/* Calls `shade` on every tile, in parallel. Only the tile's raster and area are set. */
void et_raster_each_tile(const et_raster *raster, double nanoseconds_a_pixel, et_shade_function *shade,
                         const void *shared);

static inline int et_tile_bin(const et_tile *tile)
{
    return tile->area.y0 / ET_TILE_SIDE * tile->raster->columns + tile->area.x0 / ET_TILE_SIDE;
}

static inline int et_row_bin(const et_raster *raster, int row)
{
    return raster->rows * raster->columns + row;
}

/* Those of the rows of blocks that reach into the frame. */
static inline int et_tile_pixels_in_use(const et_tile *tile)
{
    return et_divide_up(tile->area.y1 - tile->area.y0, ET_BLOCK_SIDE) * ET_BLOCK_SIDE * ET_TILE_SIDE;
}

bool et_tile_is_empty(const et_tile *tile);

static inline bool et_draw_has_varying_albedo(const et_draw *draw)
{
    return draw->mesh.colors.data || draw->texture;
}

/* Whether the draw's fragments are tested one by one. */
static inline bool et_draw_has_alpha_mask(const et_raster *raster, const et_draw *draw)
{
    return draw->alpha_cutoff > 0 && raster->request.shaders.mask && et_draw_has_varying_albedo(draw);
}

enum {
    ET_MAX_CLIPPED_VERTICES = 15, /* 9, but for rounding; llvmpipe drops a triangle that needs more */
};

typedef struct et_polygon {
    et_clip_vertex vertices[ET_MAX_CLIPPED_VERTICES];
    uint8_t order[ET_MAX_CLIPPED_VERTICES + 1]; /* vertices 0 to 2 are the triangle's own */
    int count;
} et_polygon;

/* Cuts the triangle in the first three vertices by the planes whose bits are set. */
void et_polygon_clip(et_polygon *polygon, unsigned planes, et_depth_range range);

static inline et_vertex_range et_shaded_vertices(const et_placed_draw *placed)
{
    return placed->baked ? placed->baked_vertices : (et_vertex_range){0, placed->draw->mesh.vertex_count};
}

/* shaded.c: fills in `shaded`, once the draws are placed. */
et_status et_raster_shade_vertices(et_raster *raster, et_error *error);

/* The steps that are compiled for each instruction set. */
typedef void et_bin_function(const et_raster *raster, int chunk);
ET_DECLARE_VARIANTS(et_bin_function, et_chunk_bin);

/* Sets every key to `depth`. */
typedef void et_clear_function(et_tile *tile, int32_t depth);
ET_DECLARE_VARIANTS(et_clear_function, et_tile_clear);

/* Draws the tile's triangles at one sample of each pixel, and sets up the planes of the owners. Sample 0
 * comes first. */
typedef void et_cover_function(et_tile *tile, int sample);
ET_DECLARE_VARIANTS(et_cover_function, et_tile_cover);
ET_DECLARE_VARIANTS(et_cover_function, et_tile_cover_fast); /* only the drawing */

/* Hands `draw` the triangles in the tile's bins, many at a time, in the order of submission. */
typedef void et_triangles_function(void *state, const et_triangle_record *const *records, int count);
typedef void et_walk_function(const et_tile *tile, et_triangles_function *draw, void *state);
ET_DECLARE_VARIANTS(et_walk_function, et_tile_each_triangle);

typedef void et_slots_function(et_tile *tile);
ET_DECLARE_VARIANTS(et_slots_function, et_tile_bound_depths); /* after a pass has written keys of its own */
ET_DECLARE_VARIANTS(et_slots_function, et_tile_free_slots);
ET_DECLARE_VARIANTS(et_slots_function, et_tile_set_up_planes);

/* Fills planes[i] for each of up to a vector of records. */
typedef void et_planes_function(const et_raster *raster, unsigned needs,
                                const et_triangle_record *const *records, float *const *planes, int count);
ET_DECLARE_VARIANTS(et_planes_function, et_planes_set_up);

#endif
