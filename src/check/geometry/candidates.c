/* The candidates of each pixel, once the depth test has run: the listed fragments that may be as near as its
 * limit, and the background where no fragment is sure. */
#include "check/geometry/fragment.h"

void ET_VARIANT(et_surface_make)(const depth_test *test, candidate *triangle)
{
    surface *s = &triangle->surface;
    const et_draw_list *list = &test->draws->list;
    const uint32_t draw = triangle->entry->draw, index = triangle->entry->triangle;
    s->draw = &list->scene->draws[draw];
    s->id = draw + 1;
    s->section = ET_VARIANT(et_draw_list_section)(list, draw, index);
    s->is_turned = false;
    const bool has_one_albedo = !s->draw->mesh.colors.data && !s->draw->texture;
    s->flat_outputs = test->job->id_output | (has_one_albedo ? test->job->albedo_output : 0);
    const et_buffer_set attributes =
        test->job->attributes | (triangle->is_cut_out ? ET_BIT(ET_BUFFER_ALBEDO) : 0);
    const et_triangle_setup *setup = &triangle->setup;
    if (attributes)
        ET_VARIANT(et_attributes_set_up)(list, draw, index, setup, attributes, &s->attributes);
}

/* A line's colour is the same at every pixel of a draw. A sample is stored before it is averaged. */
ET_NOINLINE void line_values(const depth_test *test, const et_draw *draw, lane values[4])
{
    const check_job *job = test->job;
    const et_slot *target = job->outputs[0].slot;
    float color[4];
    if (job->pass == ET_PASS_HULL)
        et_hull_color(job->call->settings, draw, color);
    else
        et_silhouette_color(draw, job->line_color, et_formats[target->image.format].channels, color);
    for (int channel = 0; channel < 4; channel++)
        values[channel] = lane_const(color[channel]);
    for (int channel = 0; channel < 3 && color[3] != 1; channel++)
        values[channel] = lane_scale(values[channel], 1); /* a shader may multiply by alpha itself */
    if (test->sample[0] != PIXEL_CENTRE[0])
        ET_VARIANT(et_block_round)(target, values, values);
}

ET_INLINE void background_values(const check_job *job, lane *values)
{
    for (const check_output *output = job->outputs; output < job->outputs + job->output_count; output++) {
        float cleared[4] = {0};
        if (job->pass == ET_PASS_GBUFFER)
            et_gbuffer_clear_value(job->call->settings, &job->call->camera, output->buffer, cleared);
        for (int channel = 0; channel < output->channels; channel++)
            values[output->first_channel + channel] = lane_const(cleared[channel]);
    }
}

/* What many blocks of a tile share. */
typedef struct flat_values {
    lane background[MAX_CHANNELS];
    const et_draw *line_draw; /* whose colour is in `line`; may be NULL */
    lane line[4];
} flat_values;

ET_INLINE void add_shaded(const depth_test *test, candidate *triangle, vmask possibly, tile_pixels *pixels)
{
    const check_job *job = test->job;
    surface *s = &triangle->surface;
    if (!s->draw)
        ET_VARIANT(et_surface_make)(test, triangle);
    fragment f;
    fragment_remake(&triangle->setup, (float)test->draws->list.viewport.depth_origin, pixels->at, possibly,
                    &f);
    ET_VARIANT(et_pixels_add_shaded)(pixels, s, &f);
    if (!s->draw->double_sided || !(job->attributes & ET_BIT(ET_BUFFER_NORMAL)))
        return;
    /* A thin triangle of a double-sided draw may show either side, which are two candidates. */
    f.covers.possibly =
        mask_and(possibly, vec_less_equal(vec_splat(1 / (2 * triangle->setup.reach)), f.thinness));
    if (!mask_any(f.covers.possibly))
        return;
    s->is_turned = true;
    ET_VARIANT(et_pixels_add_shaded)(pixels, s, &f);
    s->is_turned = false;
}

ET_INLINE void add_line(const depth_test *test, const et_draw *draw, vmask where, flat_values *flat,
                        tile_pixels *pixels)
{
    if (flat->line_draw != draw)
        line_values(test, draw, flat->line);
    flat->line_draw = draw;
    ET_VARIANT(et_pixels_add)(pixels, where, flat->line);
}

/* Opens a block as the earlier batches left it, and adds its listed fragments. */
static void add_listed(depth_test *test, block_place at, bool takes_union, bool is_first_batch,
                       flat_values *flat, tile_pixels *pixels)
{
    fragment_lists *lists = &test->lists;
    const unsigned block = block_index(at);
    ET_VARIANT(et_pixels_open)(pixels, at, takes_union);
    if (!is_first_batch)
        pixels->outcome = test->unfinished[block];
    for (unsigned link = lists->links[block].next; link != END_OF_LIST; link = lists->links[link].next) {
        const vmask where =
            mask_and(vec_less_equal(lists->least_keys[link - TILE_BLOCKS], test->blocks[block].limit),
                     test->shown[block].possibly);
        if (!mask_any(where))
            continue;
        candidate *triangle = &lists->candidates[lists->links[link].candidate];
        if (test->job->pass == ET_PASS_GBUFFER)
            add_shaded(test, triangle, where, pixels);
        else
            add_line(test, &test->draws->list.scene->draws[triangle->entry->draw], where, flat, pixels);
    }
}

/* Adds all batches but the last, which it leaves in the lists. False if there was no other. */
static bool add_early_batches(depth_test *test, bool takes_union, flat_values *flat, tile_pixels *pixels)
{
    et_bin_cursor cursor = {.tile = test->tile};
    bool is_first = true;
    for (; test->lists.have_overflowed && ET_VARIANT(et_depth_test_list_batch)(test, &cursor);
         is_first = false)
        ET_EACH_BLOCK (at, test->tile) {
            add_listed(test, at, takes_union, is_first, flat, pixels);
            test->unfinished[block_index(at)] = pixels->outcome;
        }
    return !is_first;
}

void ET_VARIANT(et_candidates_add)(depth_test *test, tile_pixels *pixels, block_function *then, void *user)
{
    static const et_draw any_draw = {.has_outline_color = false};
    const bool takes_union = then || !test->job->judges;
    flat_values flat;
    flat.line_draw = NULL;
    background_values(test->job, flat.background);
    const bool is_only_batch = !add_early_batches(test, takes_union, &flat, pixels);
    ET_EACH_BLOCK (at, test->tile) {
        const lane_mask is_drawn =
            lane_and(is_covered(&test->blocks[block_index(at)]), test->shown[block_index(at)]);
        const bool is_blank = !takes_union && !mask_any(is_drawn.possibly);
        if (is_blank && ET_VARIANT(et_pixels_repeat_blank)(pixels, at))
            continue;
        add_listed(test, at, takes_union, is_only_batch, &flat, pixels);
        if (test->order == ANY_WINS && mask_any(is_drawn.possibly))
            add_line(test, &any_draw, is_drawn.possibly, &flat, pixels);
        if (!mask_all(is_drawn.surely)) {
            ET_VARIANT(et_pixels_add)(pixels, mask_not(is_drawn.surely), flat.background);
            const vmask either = mask_and(is_drawn.possibly, mask_not(is_drawn.surely));
            if (test->job->pass != ET_PASS_GBUFFER && !takes_union)
                ET_VARIANT(et_pixels_note_either)(pixels, either);
        }
        if (then)
            then(pixels, user);
        else
            ET_VARIANT(et_pixels_close)(pixels);
        if (is_blank)
            ET_VARIANT(et_pixels_note_blank)(pixels);
    }
}
