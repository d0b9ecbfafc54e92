/* Lays out the rasterizer's work and memory, and shares them among threads. */
#include "raster/raster.h"

#include "base/fail.h"

enum {
    MIN_CHUNK_TRIANGLES = 512,
    CHUNKS_A_THREAD = 16,
    MAX_CHUNK_TRIANGLES = 1 << 20, /* however they are clipped, their records can be addressed */
    MAX_CHUNKS = 256,
    DRAWS_A_TASK = 256
};

static const double NANOSECONDS_A_DRAW = 100, NANOSECONDS_A_TRIANGLE = 6, NANOSECONDS_A_REFERENCE = 30;

static bool is_drawn(const et_raster_request *request, const et_draw *draw)
{
    if (request->only_outlined && !draw->outlined)
        return false;
    const bool is_masked_whole = draw->alpha_cutoff > 0 && draw->color[3] < draw->alpha_cutoff &&
                                 !et_draw_has_varying_albedo(draw) && request->shaders.mask;
    return !is_masked_whole;
}

/* Also drops the need for albedo where every draw has a plain one. */
static void count_triangles(et_raster *raster)
{
    const et_scene *scene = raster->request.scene;
    bool albedo_varies = false;
    raster->first_triangles[0] = 0;
    for (size_t i = 0; i < scene->draw_count; i++) {
        const et_draw *draw = &scene->draws[i];
        const uint32_t count = is_drawn(&raster->request, draw) ? draw->mesh.triangle_count : 0;
        raster->first_triangles[i + 1] = raster->first_triangles[i] + count;
        albedo_varies |= count && et_draw_has_varying_albedo(draw);
        raster->has_alpha_masks |= count && et_draw_has_alpha_mask(raster, draw);
    }
    if (!albedo_varies)
        raster->request.needs &= ~(unsigned)ET_NEEDS_ALBEDO;
    raster->plane_words = raster->request.needs & ET_NEEDS_ALBEDO ? ET_ALL_PLANE_WORDS
                                                                  : ET_PLANE_WORDS * (1 + ET_VARYING_COLOR);
}

static void place_task(void *shared, int task, __attribute__((unused)) int worker)
{
    const et_raster *raster = shared;
    const et_scene *scene = raster->request.scene;
    const int end = et_min((task + 1) * DRAWS_A_TASK, (int)scene->draw_count);
    for (int i = task * DRAWS_A_TASK; i < end; i++)
        raster->draws[i] = et_draw_place(&raster->request.stage, &scene->draws[i]);
}

static bool any_bakes(const et_raster_request *request)
{
    for (size_t i = 0; request->stage.hull && i < request->scene->draw_count; i++)
        if (request->scene->draws[i].outlined &&
            et_hull_bakes(request->stage.hull, &request->scene->draws[i].mesh))
            return true;
    return false;
}

static et_status place_draws(et_raster *raster, et_error *error)
{
    const et_raster_request *request = &raster->request;
    const size_t count = request->scene->draw_count;
    raster->draws = et_scratch(request->context, count * sizeof *raster->draws);
    raster->first_triangles = et_scratch(request->context, (count + 1) * sizeof *raster->first_triangles);
    if (!raster->draws || !raster->first_triangles)
        return ET_OUT_OF_MEMORY(error);
    count_triangles(raster);
    et_parallel(request->context, et_divide_up((int)count, DRAWS_A_TASK), NANOSECONDS_A_DRAW * (double)count,
                place_task, raster);
    if (!any_bakes(request))
        return ET_OK;
    if (request->takes_shortcuts)
        return et_bake_normals_once(request, raster->draws, error);
    ET_TRY(et_scene_validate(request->scene, error));
    return et_bake_normals(request->context, request->stage.hull, raster->draws, count, error);
}

static int triangle_total(const et_raster *raster)
{
    return (int)raster->first_triangles[raster->request.scene->draw_count];
}

static bool allocate_chunks(et_raster *raster)
{
    et_context *context = raster->request.context;
    const int most = et_clamp(CHUNKS_A_THREAD * et_context_threads(context),
                              et_divide_up(triangle_total(raster), MAX_CHUNK_TRIANGLES), MAX_CHUNKS);
    raster->chunk_count = et_min(et_divide_up(triangle_total(raster), MIN_CHUNK_TRIANGLES), most);
    /* Whole cache lines, so that no two chunks count in one. */
    const size_t bin_words = (size_t)et_divide_up((raster->columns + 1) * raster->rows + 1, 16) * 16;
    raster->tiles = et_scratch(context, (size_t)et_context_threads(context) * sizeof(et_tile));
    raster->chunks = et_scratch(context, (size_t)raster->chunk_count * sizeof(et_chunk));
    uint32_t *bins = et_scratch(context, (size_t)raster->chunk_count * bin_words * sizeof *bins);
    if (!raster->tiles || !raster->chunks || !bins)
        return false;
    for (int i = 0; i < raster->chunk_count; i++) {
        et_chunk *chunk = &raster->chunks[i];
        *chunk = (et_chunk){.bin_ends = bins + (size_t)i * bin_words + 1};
        chunk->records = et_scratch_block(context);
        chunk->entries = et_scratch_block(context);
        chunk->binned = et_scratch_block(context);
        if (!chunk->records || !chunk->entries || !chunk->binned)
            return false;
    }
    return true;
}

static void bin_task(void *shared, int task, __attribute__((unused)) int worker)
{
    static et_bin_function *const variants[ET_ISA_COUNT] = ET_EXACT_VARIANTS(et_chunk_bin);
    const et_raster *raster = shared;
    variants[et_context_isa(raster->request.context)](raster, task);
}

static et_status bin_triangles(et_raster *raster, et_error *error)
{
    const et_raster_request *request = &raster->request;
    if (!allocate_chunks(raster))
        return ET_OUT_OF_MEMORY(error);
    et_parallel(request->context, raster->chunk_count, NANOSECONDS_A_TRIANGLE * triangle_total(raster),
                bin_task, raster);
    for (int i = 0; i < raster->chunk_count; i++)
        if (raster->chunks[i].status != ET_OK) {
            ET_TRY(et_scene_validate(request->scene, error)); /* names the first bad index */
            return ET_OUT_OF_MEMORY(error);
        }
    return ET_OK;
}

static et_status make_grid(const et_raster_request *request, et_grid *grid, et_error *error)
{
    const et_settings *settings = request->stage.settings;
    const int bits = settings->raster.subpixel_bits, longest = ET_MAX_GRID_STEPS >> bits;
    if (et_max(request->stage.size.width, request->stage.size.height) > longest)
        return ET_FAIL(error, ET_ERROR_LIMIT, "with raster.subpixel_bits=%d the limit is %d pixels a side",
                       bits, longest);
    const et_fill_rule rule = settings->raster.fill_rule;
    const bool low_rows_own =
        rule == ET_FILL_ORIGIN || (rule == ET_FILL_TOP_LEFT) == (settings->origin == ET_ORIGIN_TOP_LEFT);
    *grid = (et_grid){bits, request->is_multisampled ? 0 : 0.5f, low_rows_own ? 1 : -1};
    return ET_OK;
}

et_status et_raster_prepare(const et_raster_request *request, et_raster *raster, et_error *error)
{
    const et_storage_settings *storage = &request->stage.settings->storage;
    *raster = (et_raster){.request = *request,
                          .conversion = {storage->half, storage->unorm},
                          .columns = et_divide_up(request->stage.size.width, ET_TILE_SIDE),
                          .rows = et_divide_up(request->stage.size.height, ET_TILE_SIDE)};
    ET_TRY(make_grid(request, &raster->grid, error));
    ET_TRY(et_scene_check_layout(request->scene, error));
    const et_raster_settings *rules = &request->stage.settings->raster;
    raster->keeps_first_vertex =
        rules->provoking_vertex == ET_PROVOKING_FIRST && rules->planes == ET_PLANES_UNSNAPPED;
    ET_TRY(place_draws(raster, error));
    if (request->takes_shortcuts && request->has_costly_vertices)
        ET_TRY(et_raster_shade_vertices(raster, error));
    return bin_triangles(raster, error);
}

typedef struct shade_job {
    const et_raster *raster;
    et_shade_function *shade;
    const void *shared;
} shade_job;

static void shade_task(void *shared, int task, int worker)
{
    const shade_job *job = shared;
    const et_raster *raster = job->raster;
    const et_size size = raster->request.stage.size;
    const int x = task % raster->columns * ET_TILE_SIDE, y = task / raster->columns * ET_TILE_SIDE;
    et_tile *tile = &raster->tiles[worker];
    tile->raster = raster;
    tile->area = (et_rect){x, y, et_min(x + ET_TILE_SIDE, size.width), et_min(y + ET_TILE_SIDE, size.height)};
    job->shade(job->shared, tile);
#ifdef __x86_64__
    __builtin_ia32_sfence(); /* other threads may not see streamed stores until then */
#endif
}

void et_raster_each_tile(const et_raster *raster, double nanoseconds_a_pixel, et_shade_function *shade,
                         const void *shared)
{
    const et_size size = raster->request.stage.size;
    double nanoseconds = nanoseconds_a_pixel * size.width * size.height;
    for (int i = 0; i < raster->chunk_count; i++)
        nanoseconds += NANOSECONDS_A_REFERENCE * (double)raster->chunks[i].work;
    shade_job job = {raster, shade, shared};
    et_parallel(raster->request.context, raster->columns * raster->rows, nanoseconds, shade_task, &job);
}

bool et_tile_is_empty(const et_tile *tile)
{
    const et_raster *raster = tile->raster;
    const int own = et_tile_bin(tile), wide = et_row_bin(raster, tile->area.y0 / ET_TILE_SIDE);
    for (int i = 0; i < raster->chunk_count; i++) {
        const uint32_t *ends = raster->chunks[i].bin_ends;
        if (ends[own] != ends[own - 1] || ends[wide] != ends[wide - 1])
            return false;
    }
    return true;
}
