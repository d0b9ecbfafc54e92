#include "pass/ssao/ssao_groups.h"

/* The extremes of a quantity in each column of pixels, for each row of groups. */
typedef struct column_extremes {
    _Alignas(vfloat) float least[GROUP_SIDE * BLOCK_SIDE];
    float greatest[GROUP_SIDE * BLOCK_SIDE];
} column_extremes;

/* `blanks` are NaN in the lanes to leave out, and 0 in the others. */
ET_INLINE void bound_columns(column_extremes *bounds, int index, const lane values[GROUP_SIDE],
                             const vfloat blanks[GROUP_SIDE])
{
    vfloat least = vec_splat(INFINITY), greatest = vec_splat(-INFINITY);
    ET_UNROLL
    for (int i = 0; i < GROUP_SIDE; i++) {
        least = vec_min(lane_lower(values[i]) + blanks[i], least);
        greatest = vec_max(lane_upper(values[i]) + blanks[i], greatest);
    }
    vec_store(bounds->least + index, least);
    vec_store(bounds->greatest + index, greatest);
}

/* One column of each of a vector of groups. */
ET_INLINE vfloat load_groups(const float *columns)
{
    return (vfloat)quads_load((const int32_t *)columns, BLOCK_SIDE);
}

ET_INLINE void bound_groups(const column_extremes *bounds, group_range *range)
{
    for (int group = 0; group < GROUPS; group += ET_LANES) {
        const int first = group / GROUP_SIDE * BLOCK_SIDE;
        vfloat least = load_groups(bounds->least + first), greatest = load_groups(bounds->greatest + first);
        ET_UNROLL
        for (int x = GROUP_SIDE; x < BLOCK_SIDE; x += GROUP_SIDE) {
            least = vec_min(least, load_groups(bounds->least + first + x));
            greatest = vec_max(greatest, load_groups(bounds->greatest + first + x));
        }
        vec_store(range->middle + group, (least + greatest) * 0.5f);
        vec_store(range->spread + group,
                  (greatest - least) * 0.5f + vec_max(-least, greatest) * ROUNDING_MARGIN);
    }
}

ET_INLINE lane component(lane3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

ET_INLINE lane3 basis_vector(const tangent_frame *tbn, int index)
{
    return index == 0 ? tbn->tangent : index == 1 ? tbn->bitangent : tbn->normal;
}

#define EACH_ROW(i)                                                                                          \
    ET_UNROLL                                                                                                \
    for (int i = 0; i < GROUP_SIDE; i++) /* NOLINT(bugprone-macro-parentheses) */

ET_INLINE void bound_moves(const tap_space *space, const window_table *table, const pixel_block *block,
                           grouped_block *grouped)
{
    const float stride = (float)table->stride;
    const bool has_perspective = space->has_perspective;
    column_extremes place[2], along_screen[2][3], along_z[3], nearness;
    const float per_cell = 1.0f / CELL_SIDE;
    for (int first = 0; first < GROUP_SIDE * ROW_VECTORS; first++) {
        const int index = first * ET_LANES;
        const tap_origin *origins[GROUP_SIDE];
        vfloat blanks[GROUP_SIDE];
        lane inverse[GROUP_SIDE], values[GROUP_SIDE];
        EACH_ROW(i)
        {
            const int vector = first + i * GROUP_SIDE * ROW_VECTORS;
            origins[i] = &block->vectors[vector].origin;
            blanks[i] = vec_select(mask_of_bits(block->surface_lanes[vector]), vec_splat(0), vec_splat(NAN));
            /* A pixel at or behind the eye counts as one too near for any tap to be bounded. */
            inverse[i] = lane_div(lane_const(1), lane_at_least(lane_neg(origins[i]->position.z), 0x1p-20f));
        }
        bound_columns(&nearness, index, inverse, blanks);
        ET_UNROLL
        for (int b = 0; b < 3; b++) {
            EACH_ROW(i)
            values[i] = lane_mul(basis_vector(&origins[i]->tbn, b).z, origins[i]->radius);
            bound_columns(&along_z[b], index, values, blanks);
        }
        ET_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            const float focal = space->focal[axis] * per_cell;
            const vfloat column = vec_from_int((vint_ramp() + index % BLOCK_SIDE) >> 2) * stride;
            lane ray[GROUP_SIDE], scale[GROUP_SIDE];
            EACH_ROW(i)
            {
                const lane shrink = has_perspective ? inverse[i] : lane_const(1),
                           projected = lane_mul(component(origins[i]->position, axis), shrink);
                ray[i] = has_perspective ? projected : lane_const(0);
                scale[i] = lane_mul(lane_scale(shrink, focal), origins[i]->radius);
                values[i] = lane_sub(lane_scale(projected, focal),
                                     lane_exact(axis ? vec_splat((float)i * stride) : column));
            }
            bound_columns(&place[axis], index, values, blanks);
            ET_UNROLL
            for (int b = 0; b < 3; b++) {
                EACH_ROW(i)
                {
                    const lane3 v = basis_vector(&origins[i]->tbn, b);
                    values[i] = lane_mul(lane_add(component(v, axis), lane_mul(v.z, ray[i])), scale[i]);
                }
                bound_columns(&along_screen[axis][b], index, values, blanks);
            }
        }
    }
    bound_groups(&nearness, &grouped->nearness);
    for (int b = 0; b < 3; b++)
        bound_groups(&along_z[b], &grouped->along_z[b]);
    for (int axis = 0; axis < 2; axis++) {
        bound_groups(&place[axis], &grouped->place[axis]);
        for (int b = 0; b < 3; b++)
            bound_groups(&along_screen[axis][b], &grouped->along_screen[axis][b]);
    }
}

ET_INLINE vfloat greatest_magnitude(vrange range)
{
    return vec_abs(range.middle) + range.spread;
}

/* Takes in the roundings that are not relative to a quantity itself, and counts places from the padding. */
ET_INLINE void add_margins(const tap_space *space, const window_table *table, grouped_block *grouped)
{
    const float per_cell = 1.0f / CELL_SIDE;
    for (int group = 0; group < GROUPS; group += ET_LANES) {
        const vrange nearness = range_at(&grouped->nearness, group);
        const vfloat nearest = 1.0f / (nearness.middle + nearness.spread),
                     furthest = 1.0f / (nearness.middle - nearness.spread);
        const vmask is_usable =
            mask_and(mask_and(vec_less(vec_splat(0x1p-19f), nearest), vec_less(nearest, furthest)),
                     vec_less(furthest * table->steps_per_unit, vec_splat(MAX_STEPS - 1)));
        vec_store(grouped->nearest + group, nearest);
        vec_store(grouped->furthest + group, furthest);
        vec_store(grouped->least_bias + group,
                  vec_select(is_usable, space->bias - (furthest + fabsf(space->bias)) * ROUNDING_MARGIN,
                             vec_splat(NAN)));
        for (int axis = 0; axis < 2; axis++) {
            const vrange place = range_at(&grouped->place[axis], group);
            const float centre = space->centre[axis] * per_cell + (float)table->padding;
            const float half_frame =
                (float)(axis ? table->cells.height : table->cells.width) / 2 + 2 * GROUP_SIDE;
            const vfloat rounding =
                (greatest_magnitude(place) + (fabsf(centre) + half_frame)) * ROUNDING_MARGIN;
            vec_store(grouped->place[axis].middle + group, place.middle + centre);
            vec_store(grouped->place[axis].spread + group,
                      place.spread + rounding + space->margin * per_cell);
            for (int b = 0; b < 3; b++) {
                float *spread = grouped->along_screen[axis][b].spread + group;
                vec_store(spread,
                          vec_load(spread) + greatest_magnitude(range_at(&grouped->along_z[b], group)) *
                                                 greatest_magnitude(nearness) * rounding);
            }
        }
    }
}

/* Where the i-th vector that goes into a row of groups lies in the block. */
ET_INLINE int vector_in_group_row(int row, int i)
{
    return (row + i / ROW_VECTORS * GROUP_SIDE) * ROW_VECTORS + i % ROW_VECTORS;
}

ET_INLINE void regroup(const pixel_block *block, pixel_block *grouped)
{
    for (int row = 0; row < GROUP_SIDE; row++) {
        vint run[GROUP_ROW_VECTORS];
        for (size_t part = 0; part < sizeof(tap_origin); part += sizeof(vint)) {
            ET_UNROLL
            for (int i = 0; i < GROUP_ROW_VECTORS; i++)
                run[i] = vint_load((const char *)&block->vectors[vector_in_group_row(row, i)].origin + part);
            vint_deinterleave(run, GROUP_ROW_VECTORS, 2);
            ET_UNROLL
            for (int i = 0; i < GROUP_ROW_VECTORS; i++)
                vint_store((char *)&grouped->vectors[row * GROUP_ROW_VECTORS + i].origin + part, run[i]);
        }
        ET_UNROLL
        for (int i = 0; i < GROUP_ROW_VECTORS; i++)
            run[i] = vint_select(mask_of_bits(block->surface_lanes[vector_in_group_row(row, i)]),
                                 vint_splat(-1), vint_splat(0));
        vint_deinterleave(run, GROUP_ROW_VECTORS, 2);
        ET_UNROLL
        for (int i = 0; i < GROUP_ROW_VECTORS; i++)
            grouped->surface_lanes[row * GROUP_ROW_VECTORS + i] = mask_bits(vint_less(run[i], vint_splat(0)));
    }
}

void ET_VARIANT(et_ungroup)(lane values[BLOCK_VECTORS])
{
    lane grouped[BLOCK_VECTORS];
    memcpy(grouped, values, sizeof grouped);
    for (int row = 0; row < GROUP_SIDE; row++)
        for (size_t part = 0; part < sizeof(lane); part += sizeof(vint)) {
            vint run[GROUP_ROW_VECTORS];
            ET_UNROLL
            for (int i = 0; i < GROUP_ROW_VECTORS; i++)
                run[i] = vint_load((const char *)&grouped[row * GROUP_ROW_VECTORS + i] + part);
            vint_interleave(run, GROUP_ROW_VECTORS, 2);
            ET_UNROLL
            for (int i = 0; i < GROUP_ROW_VECTORS; i++)
                vint_store((char *)&values[vector_in_group_row(row, i)] + part, run[i]);
        }
}

/* Each pixel's distance in the table's steps, rounded up, in the table's order. */
ET_INLINE void count_steps(const window_table *table, const pixel_block *block, grouped_block *grouped)
{
    for (int row = 0; row < GROUP_SIDE; row++) {
        window_entry columns[BLOCK_SIDE];
        for (int x = 0; x < ROW_VECTORS; x++) {
            vint steps[GROUP_SIDE];
            EACH_ROW(i)
            {
                const int vector = vector_in_group_row(row, i * ROW_VECTORS + x);
                const vint below = whole_steps(table, lane_lower(block->vectors[vector].origin.position.z));
                steps[i] = vint_select(mask_of_bits(block->surface_lanes[vector]),
                                       vint_min(below + 1, vint_splat(MAX_STEPS)), vint_splat(0));
            }
            store_entries(&columns[(ptrdiff_t)x * ET_LANES], steps);
        }
        ET_UNROLL
        for (int x = 0; x < BLOCK_SIDE; x++)
            memcpy(grouped->steps[row * GROUP_SIDE + x % GROUP_SIDE][x / GROUP_SIDE], columns[x],
                   sizeof columns[x]);
    }
}

void ET_VARIANT(et_group_block)(const tap_space *space, const window_table *table, const pixel_block *block,
                                grouped_block *grouped)
{
    bound_moves(space, table, block, grouped);
    add_margins(space, table, grouped);
    regroup(block, &grouped->pixels);
    count_steps(table, block, grouped);
}
