/* The shortcut of bake.c. An engine bakes a mesh once, and so does a context: it keeps the last normals,
 * under a digest of all that they depend on. The caller may change a mesh in place, so every frame reads it
 * again, but that takes a tenth of the time of baking. */
#include "raster/raster.h"

#include "base/fail.h"
#include "base/kept.h"

enum {
    PIECE_BYTES = 1 << 18,
    MIN_KEPT_TRIANGLES = 2048,
    /* Draws may each use a little of one large array, which would then be read for each of them. */
    MAX_BYTES_A_TRIANGLE = 512
};

typedef struct digest {
    uint64_t words[4];
} digest;

typedef struct piece {
    const char *bytes;
    size_t size;
    digest hashed;
} piece;

typedef struct piece_list {
    piece *pieces; /* NULL: they are only counted */
    size_t count, bytes, triangles;
    digest layout; /* of everything but the pieces' bytes */
} piece_list;

typedef struct kept_draw {
    et_vertex_range vertices;
    const float *normals;
} kept_draw;

/* The normals follow the draws. */
typedef struct kept_normals {
    digest key;
    kept_draw draws[];
} kept_normals;

/* Each step is a bijection of the state, so a change to one word always changes the digest. */
static inline uint64_t stir(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return state ^ state >> 32;
}

static inline void digest_add(digest *state, const void *block)
{
    digest words;
    memcpy(&words, block, sizeof words);
    ET_UNROLL
    for (int i = 0; i < 4; i++)
        state->words[i] = stir(state->words[i], words.words[i]);
}

/* Two states, so that eight multiplications are under way at once. */
static void hash_piece(void *shared, int task, __attribute__((unused)) int worker)
{
    piece *own = (piece *)shared + task;
    digest even = {{1, 2, 3, 4}}, odd = {{5, 6, 7, 8}}, last[2] = {{{0}}};
    const size_t whole = own->size - own->size % sizeof last;
    for (const char *block = own->bytes; block < own->bytes + whole; block += sizeof last) {
        digest_add(&even, block);
        digest_add(&odd, block + sizeof(digest));
    }
    memcpy(last, own->bytes + whole, own->size - whole);
    digest_add(&even, &last[0]);
    digest_add(&odd, &last[1]);
    own->hashed = (digest){{0}};
    digest_add(&own->hashed, &even);
    digest_add(&own->hashed, &odd);
}

static void list_bytes(piece_list *list, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE_BYTES, list->count++)
        if (list->pieces)
            list->pieces[list->count] =
                (piece){.bytes = (const char *)bytes + done,
                        .size = size - done < PIECE_BYTES ? size - done : PIECE_BYTES};
    list->bytes += size;
}

static void list_mesh(piece_list *list, const et_mesh *mesh, bool reads_normals)
{
    const size_t step = et_stream_step(mesh->positions, 3),
                 normal_step = reads_normals ? et_stream_step(mesh->normals, 3) : 0;
    const size_t last = mesh->vertex_count - 1, index_bytes = !mesh->indices                        ? 0
                                                              : mesh->index_type == ET_INDEX_UINT16 ? 2
                                                                                                    : 4;
    /* A normal that follows its position within each vertex is read with it. */
    const size_t gap = ((uintptr_t)mesh->normals.data - (uintptr_t)mesh->positions.data) / sizeof(float);
    const size_t within = normal_step == step && gap < step ? gap : 0;
    list_bytes(list, mesh->positions.data, (last * step + within + 3) * sizeof(float));
    if (reads_normals && !within)
        list_bytes(list, mesh->normals.data, (last * normal_step + 3) * sizeof(float));
    list_bytes(list, mesh->indices, (size_t)3 * mesh->triangle_count * index_bytes);
    list->triangles += mesh->triangle_count;
    digest_add(&list->layout, &(digest){{step, normal_step, within, index_bytes}});
}

static piece_list list_scene(const et_raster_request *request, piece *pieces)
{
    const et_hull_settings *hull = request->stage.hull;
    const et_draw *draws = request->scene->draws;
    piece_list list = {.pieces = pieces};
    for (size_t i = 0; i < request->scene->draw_count; i++) {
        const et_mesh *mesh = &draws[i].mesh;
        const bool bakes = draws[i].outlined && mesh->triangle_count && et_hull_bakes(hull, mesh);
        const bool repeats =
            bakes && i > 0 && draws[i - 1].outlined && et_same_mesh(&draws[i - 1].mesh, mesh);
        digest_add(&list.layout,
                   &(digest){{i + 1, (uint64_t)bakes + repeats, mesh->vertex_count, mesh->triangle_count}});
        if (bakes && !repeats)
            list_mesh(&list, mesh, mesh->normals.data && hull->normals != ET_HULL_NORMALS_BAKED_FACES);
    }
    return list;
}

static digest digest_of(const et_raster_request *request, piece *pieces)
{
    piece_list list = list_scene(request, pieces);
    et_parallel(request->context, (int)list.count, (double)list.bytes / 10, hash_piece, pieces);
    for (size_t i = 0; i < list.count; i++)
        digest_add(&list.layout, &pieces[i].hashed);
    return list.layout;
}

static void recall(const kept_normals *kept, et_placed_draw *draws, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        draws[i].baked_vertices = kept->draws[i].vertices;
        draws[i].baked = kept->draws[i].normals;
    }
}

/* If the bake fails, nothing is kept. */
static et_status bake_and_keep(const et_raster_request *request, digest key, et_placed_draw *draws,
                               et_error *error)
{
    ET_TRY(et_scene_validate(request->scene, error));
    et_block *block = et_context_kept_block(request->context);
    const size_t count = request->scene->draw_count;
    const et_status status = et_bake_normals_into(request->context, request->stage.hull, draws, count, block,
                                                  sizeof(kept_normals) + count * sizeof(kept_draw), error);
    if (status != ET_OK) {
        et_block_release(block);
        return status;
    }
    kept_normals *kept = block->data;
    kept->key = key;
    for (size_t i = 0; i < count; i++)
        kept->draws[i] = (kept_draw){draws[i].baked_vertices, draws[i].baked};
    return ET_OK;
}

et_status et_bake_normals_once(const et_raster_request *request, et_placed_draw *draws, et_error *error)
{
    const piece_list counted = list_scene(request, NULL);
    if (counted.triangles < MIN_KEPT_TRIANGLES || counted.bytes / MAX_BYTES_A_TRIANGLE > counted.triangles) {
        ET_TRY(et_scene_validate(request->scene, error));
        return et_bake_normals(request->context, request->stage.hull, draws, request->scene->draw_count,
                               error);
    }
    piece *pieces = et_scratch(request->context, counted.count * sizeof *pieces);
    if (!pieces)
        return ET_OUT_OF_MEMORY(error);
    const digest key = digest_of(request, pieces);
    const kept_normals *kept = et_context_kept_block(request->context)->data;
    if (!kept || memcmp(&kept->key, &key, sizeof key) != 0)
        return bake_and_keep(request, key, draws, error);
    recall(kept, draws, request->scene->draw_count);
    /* The bake's own block is passed over, so that each later request gets the block that it had before. */
    return et_scratch_block(request->context) ? ET_OK : ET_OUT_OF_MEMORY(error);
}
