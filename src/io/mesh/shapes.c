/* The built-in shapes. Each is a few patches: grids over (u, v), whose front is where du x dv points.
 * Patches that meet compute the same bits for the positions they share, so closed shapes are watertight. */
#include "io/mesh/mesh.h"

#include "base/float_mode.h"
#include "io/mesh/transform.h"

#include <math.h>

const char *const et_shape_names[] = {"plane", "cube", "sphere", "cylinder", "torus", "knot", NULL};

enum {
    STRIP_COLUMNS = 64
};

typedef struct vector {
    double x, y, z;
} vector;

typedef struct shape_vertex {
    float position[3], normal[3], uv[2];
} shape_vertex;

typedef struct patch {
    uint64_t columns, rows;     /* of cells, along u and v */
    bool first_pole, last_pole; /* that row of vertices is one point */
} patch;

/* A place on a patch. Its coordinates from -1 to 1 are exactly symmetric, so either direction gives them. */
typedef struct grid_point {
    int patch;
    double u, v, signed_u, signed_v;
    const et_direction *around; /* u, 2u and 3u turns */
    et_direction across;        /* v turns; for a sphere, the latitude */
} grid_point;

typedef struct surface_point {
    vector position, normal;
} surface_point;

static vector scaled(vector a, double factor)
{
    return (vector){a.x * factor, a.y * factor, a.z * factor};
}

static vector plus(vector a, vector b)
{
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector unit(vector a)
{
    return scaled(a, 1 / sqrt(a.x * a.x + a.y * a.y + a.z * a.z));
}

/* From +z toward +x. */
static vector around_y(et_direction turn, double radius, double y)
{
    return (vector){radius * turn.sin, y, radius * turn.cos};
}

static surface_point plane_point(grid_point at)
{
    return (surface_point){{at.signed_u, 0, -at.signed_v}, {0, 1, 0}};
}

static surface_point cube_point(grid_point at)
{
    static const vector axes[6][2] = {{{0, 0, -1}, {0, 1, 0}}, {{0, 0, 1}, {0, 1, 0}},
                                      {{1, 0, 0}, {0, 0, -1}}, {{1, 0, 0}, {0, 0, 1}},
                                      {{1, 0, 0}, {0, 1, 0}},  {{-1, 0, 0}, {0, 1, 0}}};
    const vector right = axes[at.patch][0], up = axes[at.patch][1], normal = cross(right, up);
    return (surface_point){plus(normal, plus(scaled(right, at.signed_u), scaled(up, at.signed_v))), normal};
}

static surface_point sphere_point(grid_point at)
{
    const et_direction latitude = at.across;
    const vector point = around_y(*at.around, latitude.cos, latitude.sin);
    return (surface_point){point, point};
}

/* The bottom, the side and the top. */
static surface_point cylinder_point(grid_point at)
{
    if (at.patch == 1)
        return (surface_point){around_y(*at.around, 1, at.signed_v), around_y(*at.around, 1, 0)};
    const double y = at.patch - 1;
    return (surface_point){around_y(*at.around, at.patch == 0 ? at.v : 1 - at.v, y), {0, y, 0}};
}

static surface_point torus_point(grid_point at)
{
    const et_direction tube = at.across;
    return (surface_point){around_y(*at.around, 0.7 + 0.3 * tube.cos, 0.3 * tube.sin),
                           around_y(*at.around, tube.cos, tube.sin)};
}

/* A tube along the trefoil (sin t + 2 sin 2t, 2 cos 2t - cos t, depth sin 3t). Its strands just clear. */
static surface_point knot_point(grid_point at)
{
    const double size = 0.27, depth = 1.3, thickness = 0.18;
    const et_direction once = at.around[0], twice = at.around[1], thrice = at.around[2], tube = at.across;
    const vector centre = {once.sin + 2 * twice.sin, 2 * twice.cos - once.cos, depth * thrice.sin},
                 tangent = {once.cos + 4 * twice.cos, once.sin - 4 * twice.sin, 3 * depth * thrice.cos};
    const vector side = unit((vector){tangent.y, -tangent.x, 0});
    const vector normal = plus(scaled(side, tube.cos), scaled(unit(cross(side, tangent)), tube.sin));
    return (surface_point){plus(scaled(centre, size), scaled(normal, thickness)), normal};
}

static const struct {
    surface_point (*point)(grid_point at);
    int patches;
    size_t least_detail, default_detail;
} shapes[ET_SHAPE_COUNT] = {{plane_point, 1, 1, 1},     {cube_point, 6, 1, 1},   {sphere_point, 1, 3, 48},
                            {cylinder_point, 3, 3, 48}, {torus_point, 1, 3, 48}, {knot_point, 1, 3, 24}};

static patch patch_of(et_shape shape, size_t detail, int index)
{
    /* Any detail past the clamp is far past the limit on triangles, and could overflow their count. */
    const uint64_t n = detail == 0 ? shapes[shape].default_detail : detail < 1 << 28 ? detail : 1 << 28;
    switch (shape) {
    case ET_SHAPE_SPHERE:
        return (patch){n, (n + 1) / 2, true, true};
    case ET_SHAPE_CYLINDER:
        return (patch){n, 1, index == 0, index == 2};
    case ET_SHAPE_TORUS:
        return (patch){n, n < 6 ? 3 : n / 2, false, false};
    case ET_SHAPE_KNOT:
        return (patch){8 * n, n, false, false};
    default:
        return (patch){n, n, false, false};
    }
}

et_status et_shape_triangles(et_shape shape, size_t detail, uint64_t *triangles, et_error *error)
{
    if (detail != 0 && detail < shapes[shape].least_detail)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "the detail of a %s must be at least %zu",
                       et_shape_names[shape], shapes[shape].least_detail);
    *triangles = 0;
    for (int i = 0; i < shapes[shape].patches; i++) {
        const patch grid = patch_of(shape, detail, i);
        *triangles += grid.columns * (2 * grid.rows - grid.first_pole - grid.last_pole);
    }
    return ET_OK;
}

/* Adding zero turns -0 into +0, so that equal positions have equal bits. */
static void store(vector value, float stored[3])
{
    stored[0] = (float)value.x + 0.0f;
    stored[1] = (float)value.y + 0.0f;
    stored[2] = (float)value.z + 0.0f;
}

/* The sines and cosines cost more than all else, so a strip of columns finds its own once for all the rows.
 */
static void write_strip(et_shape shape, int index, patch grid, uint64_t first, shape_vertex *vertices)
{
    const double columns = (double)grid.columns, rows = (double)grid.rows;
    const uint64_t count =
        grid.columns + 1 - first < STRIP_COLUMNS ? grid.columns + 1 - first : STRIP_COLUMNS;
    et_direction around[STRIP_COLUMNS][3];
    for (uint64_t column = 0; column < count; column++)
        for (int times = 1; times <= (shape == ET_SHAPE_KNOT ? 3 : 1); times++)
            around[column][times - 1] = et_direction_of_turns(times * ((double)(first + column) / columns));
    for (uint64_t row = 0; row <= grid.rows; row++) {
        const double j = (double)row, v = j / rows, signed_v = (2 * j - rows) / rows;
        const et_direction across = et_direction_of_turns(shape == ET_SHAPE_SPHERE ? signed_v / 4 : v);
        shape_vertex *vertex = vertices + row * (grid.columns + 1) + first;
        for (uint64_t column = 0; column < count; column++, vertex++) {
            const double i = (double)(first + column);
            const grid_point at = {index,    i / columns,    v,     (2 * i - columns) / columns,
                                   signed_v, around[column], across};
            const surface_point point = shapes[shape].point(at);
            store(point.position, vertex->position);
            store(point.normal, vertex->normal);
            vertex->uv[0] = (float)at.u;
            vertex->uv[1] = (float)(1 - at.v);
        }
    }
}

static shape_vertex *write_vertices(et_shape shape, int index, patch grid, shape_vertex *vertices)
{
    for (uint64_t first = 0; first <= grid.columns; first += STRIP_COLUMNS)
        write_strip(shape, index, grid, first, vertices);
    return vertices + (grid.columns + 1) * (grid.rows + 1);
}

static uint32_t *write_triangles(patch grid, uint32_t first_vertex, uint32_t *index)
{
    for (uint64_t row = 0; row < grid.rows; row++)
        for (uint64_t column = 0; column < grid.columns; column++) {
            const uint32_t low = first_vertex + (uint32_t)(row * (grid.columns + 1) + column),
                           high = low + (uint32_t)grid.columns + 1;
            const uint32_t corners[2][3] = {{low, low + 1, high + 1}, {low, high + 1, high}};
            if (!(grid.first_pole && row == 0))
                index = mempcpy(index, corners[0], sizeof corners[0]);
            if (!(grid.last_pole && row == grid.rows - 1))
                index = mempcpy(index, corners[1], sizeof corners[1]);
        }
    return index;
}

static et_status build(et_model *model, et_shape shape, size_t detail, et_mesh *mesh, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    uint64_t triangles;
    ET_TRY(et_shape_triangles(shape, detail, &triangles, error));
    ET_TRY(et_model_check_room(model, 1, triangles, error));
    const patch first = patch_of(shape, detail, 0); /* a shape's patches have one size */
    const size_t vertex_count =
        (size_t)((first.columns + 1) * (first.rows + 1)) * (size_t)shapes[shape].patches;
    shape_vertex *vertices = et_model_allocate(model, vertex_count, sizeof *vertices), *vertex = vertices;
    uint32_t *indices = et_model_allocate(model, 3 * (size_t)triangles, sizeof *indices), *index = indices;
    if (!vertices || !indices)
        return ET_OUT_OF_MEMORY(error);
    for (int i = 0; i < shapes[shape].patches; i++) {
        index = write_triangles(patch_of(shape, detail, i), (uint32_t)(vertex - vertices), index);
        vertex = write_vertices(shape, i, patch_of(shape, detail, i), vertex);
    }
    *mesh = (et_mesh){.positions = {vertices->position, sizeof *vertices},
                      .normals = {vertices->normal, sizeof *vertices},
                      .uvs = {vertices->uv, sizeof *vertices},
                      .vertex_count = (uint32_t)vertex_count,
                      .indices = indices,
                      .triangle_count = (uint32_t)triangles};
    return ET_OK;
}

et_status et_model_add_shape(et_model *model, et_shape shape, int detail, et_error *error)
{
    ET_REQUIRE(error, model);
    if ((unsigned)shape >= ET_SHAPE_COUNT || detail < 0)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "there is no shape %d of detail %d", (int)shape, detail);
    et_draw draw = et_draw_defaults();
    draw.name = et_shape_names[shape];
    ET_TRY(build(model, shape, (size_t)detail, &draw.mesh, error));
    return et_model_add_draw(model, &draw, error);
}
