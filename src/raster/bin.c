/* The front of the rasterizer: shades the vertices of a chunk of triangles, drops the triangles that can own
 * no pixel, clips the few that need it, and records the rest in the bins of the tiles that they reach.
 * It follows Mesa 22.3.6: generate_clipmask() and generate_viewport() in draw_llvm.c, the fan of
 * draw_pipe_clip.c, and the culling of draw_pipe_cull.c. */
#include "raster/setup_inl.h"
#include "raster/vertex_inl.h"

enum {
    CLIP_PLANES = 6,
    CLIPPED_RECORD_BYTES = sizeof(et_triangle_record) + 3 * sizeof(et_clip_vertex),
    MESA_BATCH_TRIANGLES = 341, /* of 1024 indices */
    MAX_TILES_A_TRIANGLE = 24,  /* one that reaches more goes into the bins of rows */
    MAX_FIRST_RECORDS = 1 << 16
};

ET_INLINE bool depth_starts_at_zero(const et_raster *raster)
{
    return raster->request.stage.settings->depth.range == ET_DEPTH_ZERO_TO_ONE;
}

/* For each plane of et_polygon_clip(), whether the corner is outside. NaN is outside all of them. */
ET_INLINE void vertex_outside(const et_raster *raster, lane4 clip, vmask outside[CLIP_PLANES])
{
    const vfloat x = clip.xyz.x.value, y = clip.xyz.y.value, z = clip.xyz.z.value, w = clip.w.value;
    outside[0] = mask_not(vec_less_equal(x, w));
    outside[1] = mask_not(vec_less_equal(-w, x));
    outside[2] = mask_not(vec_less_equal(y, w));
    outside[3] = mask_not(vec_less_equal(-w, y));
    outside[4] = mask_not(vec_less_equal(depth_starts_at_zero(raster) ? vec_splat(0) : -w, z));
    outside[5] = mask_not(vec_less_equal(z, w));
}

typedef struct clip_verdict {
    unsigned crossing[CLIP_PLANES]; /* lanes with a corner outside that plane */
    unsigned not_inside, outside;
} clip_verdict;

ET_INLINE clip_verdict clip_classify(const et_raster *raster, const lane4 clip[3])
{
    vmask out[3][CLIP_PLANES];
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++)
        vertex_outside(raster, clip[corner], out[corner]);
    clip_verdict verdict = {{0}, 0, 0};
    ET_UNROLL
    for (int plane = 0; plane < CLIP_PLANES; plane++) {
        verdict.crossing[plane] = mask_bits(mask_or(mask_or(out[0][plane], out[1][plane]), out[2][plane]));
        verdict.not_inside |= verdict.crossing[plane];
        verdict.outside |= mask_bits(mask_and(mask_and(out[0][plane], out[1][plane]), out[2][plane]));
    }
    return verdict;
}

/* llvmpipe fuses this for a mesh's own vertices, but not for those that clipping made. */
ET_INLINE vfloat viewport_axis(vfloat ndc, float scale, float offset, const vmask *is_new)
{
    const vfloat fused = vec_fma(ndc, vec_splat(scale), vec_splat(offset));
    return is_new ? vec_select(*is_new, ndc * scale + offset, fused) : fused;
}

ET_INLINE window_triangles viewport_apply(const et_raster *raster, const lane4 clip[3], const vmask *is_new)
{
    const et_size size = raster->request.stage.size;
    const float half_width = (float)size.width / 2, half_height = (float)size.height / 2;
    const float depth_offset = depth_starts_at_zero(raster) ? 0 : 0.5f;
    window_triangles window;
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        const vfloat q = 1.0f / clip[corner].w.value;
        const vmask *made = is_new ? &is_new[corner] : NULL;
        window.x[corner] = viewport_axis(clip[corner].xyz.x.value * q, half_width, half_width, made);
        window.y[corner] = viewport_axis(clip[corner].xyz.y.value * q, half_height, half_height, made);
        window.z[corner] = viewport_axis(clip[corner].xyz.z.value * q, 1 - depth_offset, depth_offset, made);
    }
    return window;
}

/* Whether the coordinates fit the grid. Only a w of 0, or clipping that lost all precision, fails. Lanes that
 * fail become 0, as CPUs disagree on how to round the rest. */
ET_INLINE vmask keep_on_grid(const et_raster *raster, window_triangles *window)
{
    const et_size size = raster->request.stage.size;
    const vfloat reach = vec_splat((float)(ET_MAX_GRID_STEPS >> raster->grid.bits) * 0.53125f);
    vmask fits = mask_first(ET_LANES);
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++)
        fits = mask_and(fits, mask_and(vec_less(vec_abs(window->x[corner] - (float)size.width / 2), reach),
                                       vec_less(vec_abs(window->y[corner] - (float)size.height / 2), reach)));
    if (__builtin_expect(!mask_all(fits), 0)) {
        ET_UNROLL
        for (int corner = 0; corner < 3; corner++) {
            window->x[corner] = vec_select(fits, window->x[corner], vec_splat(0));
            window->y[corner] = vec_select(fits, window->y[corner], vec_splat(0));
        }
    }
    return fits;
}

typedef struct pixel_span {
    vint first, last;
} pixel_span;

/* The pixels along an axis that have a sample between the least and the greatest coordinate. */
ET_INLINE pixel_span pixels_spanned(const et_raster *raster, const vint coordinates[3], int size)
{
    const int bits = raster->grid.bits, sixteenth = raster->request.is_multisampled ? 1 << (bits - 4) : 0;
    return (pixel_span){
        vint_max((least_of(coordinates) + ((1 << bits) - 1 - 14 * sixteenth)) >> bits, vint_splat(0)),
        vint_min((greatest_of(coordinates) - 2 * sixteenth) >> bits, vint_splat(size - 1))};
}

/* The lanes whose triangle is under two pixels across and misses the 2x2 centres from (x, y). */
ET_INLINE unsigned tiny_misses(const et_grid *grid, snapped_triangles t, vint x, vint y, unsigned candidates)
{
    const vint extent = vint_max(greatest_of(t.x) - least_of(t.x), greatest_of(t.y) - least_of(t.y));
    const unsigned tiny = candidates & mask_bits(vint_less(extent, vint_splat(2 << grid->bits)));
    if (!tiny)
        return 0;
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        t.x[corner] -= x << grid->bits;
        t.y[corner] -= y << grid->bits;
    }
    vint signs[4] = {{0}};
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        const edge_function edge = edge_set_up(grid, &t, corner, true);
        const vuint origin = (vuint)edge.origin, beside = origin + (vuint)edge.across;
        signs[0] |= edge.origin;
        signs[1] |= (vint)beside;
        signs[2] |= (vint)(origin + (vuint)edge.up);
        signs[3] |= (vint)(beside + (vuint)edge.up);
    }
    return tiny & mask_bits(vint_less(signs[0] & signs[1] & signs[2] & signs[3], vint_splat(0)));
}

typedef struct tile_span {
    uint8_t first_row, last_row, first_column, last_column;
} tile_span;

typedef struct bin_entry {
    uint32_t run;
    tile_span tiles;
} bin_entry;

typedef struct bin_writer {
    const et_raster *raster;
    et_chunk *chunk;
    size_t bytes, count; /* of the records so far, and of their runs */
} bin_writer;

/* Makes room for `count` more records of `bytes` each, and for a tile to point a whole run past them. */
ET_INLINE bool bins_reserve(bin_writer *writer, size_t count, size_t bytes)
{
    et_chunk *chunk = writer->chunk;
    const size_t record_bytes =
                     writer->bytes + count * bytes + (sizeof(et_triangle_record) << ET_RUN_LENGTH_BITS),
                 entry_bytes = (writer->count + count) * sizeof(bin_entry);
    if (record_bytes <= chunk->records->capacity && entry_bytes <= chunk->entries->capacity)
        return true;
    if (et_block_reserve(chunk->records, record_bytes, writer->bytes) &&
        et_block_reserve(chunk->entries, entry_bytes, writer->count * sizeof(bin_entry)))
        return true;
    chunk->status = ET_ERROR_MEMORY;
    return false;
}

/* Adds 1 to the element of each bin that the entry belongs in. With `binned`, that is where it goes. */
ET_INLINE void bins_visit(const et_raster *raster, bin_entry entry, uint32_t *cursors, uint32_t *binned)
{
    const tile_span span = entry.tiles;
    int first = span.first_row * raster->columns + span.first_column, pitch = raster->columns;
    int width = span.last_column - span.first_column + 1;
    const int height = span.last_row - span.first_row + 1;
    if (width * height == 1) {
        const uint32_t place = cursors[first]++;
        if (binned)
            binned[place] = entry.run;
        return;
    }
    if (width * height > MAX_TILES_A_TRIANGLE && width > 2) {
        first = et_row_bin(raster, span.first_row);
        pitch = width = 1;
    }
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
            const uint32_t place = cursors[first + row * pitch + column]++;
            if (binned)
                binned[place] = entry.run;
        }
}

/* A counting sort, which keeps the order of submission within each bin. */
ET_INLINE void bins_sort(const bin_writer *writer)
{
    const et_raster raster = *writer->raster; /* a copy, which the stores below cannot alias */
    et_chunk *chunk = writer->chunk;
    const bin_entry *entries = chunk->entries->data;
    const size_t bin_count = (size_t)(raster.columns + 1) * (size_t)raster.rows, count = writer->count;
    uint32_t *cursors = chunk->bin_ends;
    memset(cursors - 1, 0, (bin_count + 1) * sizeof *cursors);
    for (size_t i = 0; i < count; i++)
        bins_visit(&raster, entries[i], cursors, NULL);
    size_t references = 0;
    for (size_t bin = 0; bin < bin_count; bin++) {
        const size_t start = references;
        references += cursors[bin];
        cursors[bin] = (uint32_t)start;
    }
    chunk->work = references + writer->bytes / sizeof(et_triangle_record);
    if (references > UINT32_MAX || !et_block_reserve(chunk->binned, references * sizeof(uint32_t), 0)) {
        chunk->status = ET_ERROR_MEMORY;
        return;
    }
    uint32_t *binned = chunk->binned->data;
    for (size_t i = 0; i < count; i++)
        bins_visit(&raster, entries[i], cursors, binned);
}

/* A vector of triangles, ready to be recorded. */
typedef struct prepared_triangles {
    lane_quads quads[3];     /* of et_triangle_record */
    int32_t tiles[ET_LANES]; /* of tile_span */
    unsigned kept;
    unsigned slivers; /* of those, the ones that their unsnapped area would cull */
} prepared_triangles;

typedef struct front_end {
    bin_writer writer;
    const et_raster *raster;
    const et_placed_draw *placed;
    uint32_t draw;
    float culled_sign;    /* of the area of the draw's culled faces; 0 if there are none */
    uint32_t known_batch; /* plus 1 */
    bool known_batch_is_clipped;
} front_end;

/* Mesa's own determinant, whose sign is opposite to the snapped area's. 0 counts as a back face. */
ET_INLINE unsigned culled_unsnapped(const front_end *front, const window_triangles *window)
{
    const vfloat *x = window->x, *y = window->y;
    const vfloat determinant = (x[0] - x[2]) * (y[1] - y[2]) - (y[0] - y[2]) * (x[1] - x[2]);
    const vfloat toward_culled = determinant * -front->culled_sign, zero = vec_splat(0);
    return mask_bits(front->raster->request.cull == ET_CULL_BACK ? vec_less_equal(zero, toward_culled)
                                                                 : vec_less(zero, toward_culled));
}

ET_INLINE void triangles_prepare(const front_end *front, window_triangles window, vint numbers,
                                 unsigned candidates, bool is_clipped, prepared_triangles *prepared)
{
    const et_raster *raster = front->raster;
    const et_raster_request *request = &raster->request;
    unsigned kept = candidates & mask_bits(keep_on_grid(raster, &window));
    snapped_triangles snapped = triangles_snap(&raster->grid, &window);
    const pixel_span across = pixels_spanned(raster, snapped.x, request->stage.size.width),
                     up = pixels_spanned(raster, snapped.y, request->stage.size.height);
    kept &= ~mask_bits(mask_or(vint_less(across.last, across.first), vint_less(up.last, up.first)));
    prepared->kept = prepared->slivers = 0;
    if (!kept)
        return;

    const vfloat area = snapped_area(&snapped), zero = vec_splat(0);
    kept &= ~mask_bits(mask_or(vec_equal(area, zero), vec_less(zero, area * front->culled_sign)));
    const bool culls_twice =
        front->culled_sign != 0 && request->stage.settings->raster.cull_rule == ET_CULL_RULE_MESA;
    const unsigned slivers = culls_twice ? culled_unsnapped(front, &window) : 0;
    const vmask is_exchanged = vec_less(area, zero);
    exchange_where(raster, is_exchanged, window.x);
    exchange_where(raster, is_exchanged, window.y);
    exchange_where(raster, is_exchanged, window.z);
    if (!request->is_multisampled && request->takes_shortcuts)
        kept &=
            ~tiny_misses(&raster->grid, triangles_snap(&raster->grid, &window), across.first, up.first, kept);
    if (!kept)
        return;

    const vuint columns = (vuint)(across.first >> ET_TILE_SHIFT) << 16 | (vuint)(across.last >> ET_TILE_SHIFT)
                                                                             << 24;
    const vint flags =
        (vint)columns | vint_select(is_exchanged, vint_splat(1), vint_splat(0)) | is_clipped << 8;
    vint_store(prepared->tiles,
               (vint)columns | up.first >> ET_TILE_SHIFT | (vint)((vuint)(up.last >> ET_TILE_SHIFT) << 8));
    quads_turn(window.x[0], window.x[1], window.x[2], (vfloat)vint_splat((int32_t)front->draw),
               &prepared->quads[0]);
    quads_turn(window.y[0], window.y[1], window.y[2], (vfloat)numbers, &prepared->quads[1]);
    quads_turn(window.z[0], window.z[1], window.z[2], (vfloat)flags, &prepared->quads[2]);
    prepared->kept = kept;
    prepared->slivers = slivers & kept;
}

/* Appends records of `bytes` each, for which there must be room. Returns where the first starts. */
ET_INLINE char *triangles_record(bin_writer *writer, const prepared_triangles *prepared, unsigned lanes,
                                 size_t bytes)
{
    char *const records = writer->chunk->records->data, *const start = records + writer->bytes;
    bin_entry *const entries = writer->chunk->entries->data;
    size_t used = writer->bytes, count = writer->count;
    int64_t previous_tiles = INT64_MAX;
    uint32_t run = 0;
    ET_EACH_BIT (i, lanes) {
        ET_UNROLL
        for (size_t quad = 0; quad < 3; quad++)
            quads_copy_lane(&prepared->quads[quad], (int)i, records + used + quad * ET_RECORD_UNIT);
        const int32_t tiles = prepared->tiles[i];
        const uint32_t starts_run = tiles != previous_tiles, fresh = (uint32_t)(used / ET_RECORD_UNIT)
                                                                     << ET_RUN_LENGTH_BITS;
        run = (fresh & -starts_run) | ((run + 1) & (starts_run - 1)); /* a branch here would be a toss-up */
        count += starts_run;
        entries[count - 1].run = run;
        memcpy(&entries[count - 1].tiles, &tiles, sizeof tiles);
        previous_tiles = tiles;
        used += bytes;
    }
    writer->bytes = used;
    writer->count = count;
    return start;
}

/* The fan of a clipped polygon, as llvmpipe orders it: its hub is the provoking vertex. */
ET_INLINE int fan_vertex(const et_raster *raster, const et_polygon *polygon, int triangle, int corner)
{
    if (raster->keeps_first_vertex)
        return polygon->order[corner == 0 ? 0 : triangle + corner];
    return polygon->order[corner == 2 ? 0 : triangle + 1 + corner];
}

static void polygon_record(front_end *front, const et_polygon *polygon, uint32_t triangle)
{
    for (int first = 0; first < polygon->count - 2; first += ET_LANES) {
        const int count = et_min(ET_LANES, polygon->count - 2 - first);
        lane4 clip[3];
        vmask is_new[3];
        for (int corner = 0; corner < 3; corner++) {
            const float *vertices[ET_LANES];
            unsigned made = 0;
            for (int i = 0; i < ET_LANES; i++) {
                const int vertex = fan_vertex(front->raster, polygon, first + (i < count ? i : 0), corner);
                vertices[i] = polygon->vertices[vertex].clip;
                made |= (unsigned)(vertex >= 3) << i;
            }
            vfloat words[4];
            quads_gather(vertices, 0, words);
            clip[corner] = (lane4){{{words[0]}, {words[1]}, {words[2]}}, {words[3]}};
            is_new[corner] = mask_of_bits(made);
        }
        prepared_triangles prepared;
        triangles_prepare(front, viewport_apply(front->raster, clip, is_new), vint_splat((int32_t)triangle),
                          (1U << count) - 1, true, &prepared);
        if (!bins_reserve(&front->writer, (size_t)2 * ET_LANES, CLIPPED_RECORD_BYTES))
            return;
        ET_EACH_BIT (i, prepared.kept & ~prepared.slivers) {
            char *record = triangles_record(&front->writer, &prepared, 1U << i, CLIPPED_RECORD_BYTES);
            et_clip_vertex *vertices = (et_clip_vertex *)(record + sizeof(et_triangle_record));
            for (int corner = 0; corner < 3; corner++)
                vertices[corner] =
                    polygon->vertices[fan_vertex(front->raster, polygon, first + (int)i, corner)];
        }
    }
}

static void triangle_clip(const et_raster *raster, const lane4 clip[3], const vertex_varyings *varyings,
                          const clip_verdict *verdict, unsigned lane_index, et_polygon *polygon)
{
    polygon->count = 0;
    for (int corner = 0; corner < 3; corner++) {
        const lane4 *own = &clip[corner];
        et_clip_vertex *vertex = &polygon->vertices[corner];
        *vertex = (et_clip_vertex){{own->xyz.x.value[lane_index], own->xyz.y.value[lane_index],
                                    own->xyz.z.value[lane_index], own->w.value[lane_index]},
                                   {0}};
        ET_EACH_BIT (k, varyings->present)
            vertex->varyings[k] = varyings->of[k][corner][lane_index];
    }
    unsigned planes = 0;
    for (int plane = 0; plane < CLIP_PLANES; plane++)
        planes |= (verdict->crossing[plane] >> lane_index & 1) << plane;
    et_polygon_clip(polygon, planes, raster->request.stage.settings->depth.range);
}

/* Records a vector of which some triangles cross a plane, in order. */
ET_NOINLINE void record_with_clipping(front_end *front, const vertex_indices *indices, uint32_t first,
                                      const prepared_triangles *prepared, unsigned crossing)
{
    const et_raster *raster = front->raster;
    const et_raster_request *request = &raster->request;
    const bool is_masked = et_draw_has_alpha_mask(raster, front->placed->draw);
    const unsigned needs = request->needs | (is_masked ? ET_NEEDS_ALBEDO : 0);
    clip_positions clip;
    request->shaders.position(&request->stage, front->placed, indices, &clip);
    const clip_verdict verdict = clip_classify(raster, clip.of);
    vertex_varyings varyings;
    varyings.present = 0;
    if (needs)
        request->shaders.varyings(&request->stage, front->placed, needs, indices, &varyings);
    ET_EACH_BIT (i, prepared->kept | crossing) {
        if (prepared->kept >> i & 1) {
            triangles_record(&front->writer, prepared, 1U << i, sizeof(et_triangle_record));
            continue;
        }
        et_polygon polygon;
        triangle_clip(raster, clip.of, &varyings, &verdict, i, &polygon);
        polygon_record(front, &polygon, first + i);
        if (front->writer.chunk->status != ET_OK)
            return;
    }
}

/* Mesa sends a whole batch through its slow stages, which cull by the unsnapped area, if any of the batch's
 * vertices is outside a plane. */
ET_NOINLINE bool batch_is_clipped(front_end *front, uint32_t triangle)
{
    const et_mesh *mesh = &front->placed->draw->mesh;
    const uint32_t batch = triangle / MESA_BATCH_TRIANGLES;
    if (front->known_batch == batch + 1)
        return front->known_batch_is_clipped;
    front->known_batch = batch + 1;
    front->known_batch_is_clipped = false;
    const int end = et_min((int)(batch + 1) * MESA_BATCH_TRIANGLES, (int)mesh->triangle_count);
    for (int first = (int)batch * MESA_BATCH_TRIANGLES; first < end; first += ET_LANES) {
        vertex_indices indices;
        clip_positions clip;
        indices_of_run(mesh, (uint32_t)first, et_min(ET_LANES, end - first), &indices);
        if (!indices_are_below(&indices, mesh->vertex_count))
            break; /* reported when its turn comes */
        front->raster->request.shaders.position(&front->raster->request.stage, front->placed, &indices,
                                                &clip);
        front->known_batch_is_clipped |= clip_classify(front->raster, clip.of).not_inside != 0;
    }
    return front->known_batch_is_clipped;
}

/* Shades the corners, or gathers what shaded.c has made of them. */
ET_INLINE void corners_shade(const front_end *front, const vertex_indices *indices, clip_positions *clip)
{
    const et_raster *raster = front->raster;
    const float *shaded = raster->shaded ? raster->shaded[front->draw] : NULL;
    if (!shaded) {
        raster->request.shaders.position(&raster->request.stage, front->placed, indices, clip);
        return;
    }
    const uint32_t first = et_shaded_vertices(front->placed).first;
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        const float *records[ET_LANES];
        ET_UNROLL
        for (int i = 0; i < ET_LANES; i++)
            records[i] = shaded + (size_t)4 * (indices->of[3 * i + corner] - first);
        vfloat words[4];
        quads_gather(records, 0, words);
        clip->of[corner] = (lane4){{{words[0]}, {words[1]}, {words[2]}}, {words[3]}};
    }
}

ET_INLINE void vector_bin(front_end *front, uint32_t first, int count)
{
    const et_raster *raster = front->raster;
    const et_mesh *mesh = &front->placed->draw->mesh;
    vertex_indices indices;
    indices_of_run(mesh, first, count, &indices);
    if (!indices_are_below(&indices, mesh->vertex_count)) {
        front->writer.chunk->status = ET_ERROR_ARGUMENT;
        return;
    }
    clip_positions clip;
    corners_shade(front, &indices, &clip);
    const clip_verdict verdict = clip_classify(raster, clip.of);
    const unsigned lanes = ((1U << count) - 1) & ~verdict.outside;
    if (!lanes || !bins_reserve(&front->writer, ET_LANES, sizeof(et_triangle_record)))
        return;

    prepared_triangles prepared;
    triangles_prepare(front, viewport_apply(raster, clip.of, NULL), vint_ramp() + (int32_t)first,
                      lanes & ~verdict.not_inside, false, &prepared);
    ET_EACH_BIT (i, prepared.slivers)
        if (batch_is_clipped(front, first + i))
            prepared.kept &= ~(1U << i);
    if (lanes & verdict.not_inside)
        record_with_clipping(front, &indices, first, &prepared, lanes & verdict.not_inside);
    else
        triangles_record(&front->writer, &prepared, prepared.kept, sizeof(et_triangle_record));
}

static void draw_bin(front_end *front, uint32_t draw, uint32_t first, uint32_t end)
{
    const et_raster_request *request = &front->raster->request;
    front->draw = draw;
    front->placed = &front->raster->draws[draw];
    const et_cull cull = et_draw_cull(&request->stage, front->placed->draw, request->cull);
    front->known_batch = 0;
    front->culled_sign = cull == ET_CULL_NONE                                           ? 0.0f
                         : (cull == ET_CULL_FRONT) == front->placed->front_is_clockwise ? 1.0f
                                                                                        : -1.0f;
    for (; first < end && front->writer.chunk->status == ET_OK; first += ET_LANES)
        vector_bin(front, first, et_min(ET_LANES, (int)(end - first)));
}

/* The last draw that starts at or before the scene's triangle. */
static uint32_t draw_holding(const et_raster *raster, uint32_t triangle)
{
    uint32_t low = 0, high = (uint32_t)raster->request.scene->draw_count;
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        *(raster->first_triangles[middle] <= triangle ? &low : &high) = middle;
    }
    return low;
}

void ET_VARIANT(et_chunk_bin)(const et_raster *raster, int chunk)
{
    const uint32_t *starts = raster->first_triangles;
    const uint64_t total = starts[raster->request.scene->draw_count], chunks = (uint64_t)raster->chunk_count;
    uint32_t first = (uint32_t)(total * (uint64_t)chunk / chunks);
    const uint32_t end = (uint32_t)(total * (uint64_t)(chunk + 1) / chunks);
    front_end front = {.writer = {raster, &raster->chunks[chunk], 0, 0}, .raster = raster};
    if (!bins_reserve(&front.writer, (size_t)et_min((int)(end - first), MAX_FIRST_RECORDS),
                      sizeof(et_triangle_record)))
        return;
    for (uint32_t draw = draw_holding(raster, first); first < end; draw++) {
        const uint32_t stop = starts[draw + 1] < end ? starts[draw + 1] : end;
        draw_bin(&front, draw, first - starts[draw], stop - starts[draw]);
        first = stop;
    }
    if (front.writer.chunk->status == ET_OK)
        bins_sort(&front.writer);
}
