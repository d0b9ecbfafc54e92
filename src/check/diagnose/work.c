/* What a trial costs, and how much the search may spend. The figures are nanoseconds on one core with AVX2,
 * roughly. They are reckoned and never measured, so that no answer depends on the machine or on its load.
 * A user's shader is charged for the steps that it took, which are the same on any machine too. */
#include "check/diagnose/search.h"

#include "pass/flood/schedule.h"

#include <math.h>

enum {
    WORK_TO_PLAN = 12000,
    WORK_TO_JUDGE = 3,  /* a pixel */
    WORK_OF_A_RUN = 16, /* pixels that a region costs beside its own */
    WORK_OF_A_TAP = 7,
    WORK_OF_A_FLOOD_STEP = 3,
    WORK_OF_AN_EXACT_PIXEL = 12, /* of the exact transform, */
    EXACT_GROUP_PIXELS = 1024,   /* which finds about so many for a run */
    WORK_OF_A_DRAWN_PIXEL = 60,
    WORK_OF_A_DRAWN_RUN = 15000,
    WORK_TO_TRANSLATE_A_WORD = 200,
    WORK_OF_ANY_OTHER_PIXEL = 20,
    FACTOR_OF_LINEAR_CENTRES = 4
};

/* A fixed part, which lets a small frame try every guess, and some trials of the whole. */
static const double BUDGET = 0.55e9, BUDGET_OF_WHOLES = 4.5;
/* Of those, where a scene is drawn in a large frame. Its samples cost far less there than in a small one. */
static const double WHOLES_SET_ASIDE = 3.5;
/* No guess gets more than one part in so many, unless it costs less than so many usual ones. */
static const double DEAREST_PART = 16;
/* To prove a cause takes a few trials of the whole for each of its mistakes. */
static const double RESERVE_OF_WHOLES = 12;

static double frame_pixels(const et_search *search)
{
    return (double)search->given->plan.size.width * search->given->plan.size.height;
}

static double work_to_draw(const et_search *search, const et_regions *regions)
{
    const double triangles = (double)et_triangle_count(search->given->inputs.scene);
    const double whole = WORK_OF_A_DRAWN_PIXEL * frame_pixels(search) + ET_WORK_OF_A_TRIANGLE * triangles;
    if (!regions)
        return whole;
    /* Thinning the scene adds the cost of the triangles. */
    return fmin(whole, (double)WORK_OF_A_DRAWN_RUN * regions->count +
                           WORK_OF_A_DRAWN_PIXEL * et_regions_area(regions));
}

/* SSAO at another size than the frame's is bounded for each, as in ssao_ties.c. */
static double ways_to_break_ties(const et_search *search, const et_settings *settings)
{
    const et_images *shapes = &search->given->plan.shapes;
    if (!et_buffer_has_own_size(settings, ET_BUFFER_AO))
        return 1;
    return settings->normal.source != ET_NORMAL_FROM_DEPTH &&
                   shapes->of[ET_BUFFER_POSITION].format == shapes->of[ET_BUFFER_NORMAL].format
               ? 4
               : 16;
}

static double work_of_pass(const et_search *search, const et_settings *settings, et_pass pass,
                           const et_regions *regions, bool with_excuses)
{
    const et_pass_info *info = et_pass_describe(pass);
    if (info->draws_scene)
        return work_to_draw(search, et_search_draws(search) ? regions : NULL);
    /* What is carried is computed some rows around the regions too. */
    const double runs = regions ? regions->count * (pass == search->pass ? 1 : 8) : 0;
    const double whole = et_search_pixels(search, NULL);
    const double pixels =
        regions ? fmin(et_search_pixels(search, regions) + WORK_OF_A_RUN * runs, whole) : whole;
    const et_shader_draw *draw = et_pass_draw(settings, pass);
    if (draw) {
        const double words =
            (double)(draw->vertex.word_count + draw->fragment.word_count + draw->compute.word_count);
        return words * WORK_TO_TRANSLATE_A_WORD +
               WORK_OF_ANY_OTHER_PIXEL * (pass == search->pass || search->reach ? pixels : whole);
    }
    if (pass == ET_PASS_SSAO) {
        const int taps = settings->ssao.kernel.rows ? settings->ssao.kernel.rows : settings->ssao.samples;
        return WORK_OF_A_TAP * (taps + 4) * pixels *
               (with_excuses ? ways_to_break_ties(search, settings) : 1);
    }
    if (pass == ET_PASS_FLOOD && settings->flood.method == ET_FLOOD_EXACT)
        return whole / 2 + WORK_OF_AN_EXACT_PIXEL * fmin(pixels + runs * EXACT_GROUP_PIXELS, whole);
    if (pass == ET_PASS_FLOOD) {
        et_flood_stages stages;
        et_flood_stages_fill(&settings->flood, &stages);
        const double side = 2.0 * info->footprint(settings);
        /* A wider flood has more steps, and more pixels with a seed at each. */
        return WORK_OF_A_FLOOD_STEP * stages.count * stages.count *
               (regions ? fmin(regions->count * side * (side + 16), whole) : whole);
    }
    const int footprint = info->footprint ? info->footprint(settings) : 0;
    const double around = regions && pass == ET_PASS_BLUR ? fmin(1 + footprint, whole / pixels) : 1;
    return WORK_OF_ANY_OTHER_PIXEL * pixels * around *
           (with_excuses && search->filters_centres ? FACTOR_OF_LINEAR_CENTRES : 1);
}

static double work_of(const et_search *search, const et_settings *settings, et_pass_set passes,
                      const et_regions *regions, bool with_excuses)
{
    double work = WORK_TO_PLAN + WORK_TO_JUDGE * et_search_pixels(search, regions);
    for (et_pass pass = 0; pass < ET_PASS_CAPACITY; pass++)
        work += passes & ET_BIT(pass) ? work_of_pass(search, settings, pass, regions, with_excuses) : 0;
    return work;
}

double et_work_unmetered(const et_search *search, const et_settings *settings, et_pass_set passes,
                         const et_regions *regions)
{
    return work_of(search, settings, passes, regions, true);
}

/* A draw is expected to take as many steps a pixel as it did when it was checked. It may run whole quads. */
static double work_of_steps(const et_search *search, et_pass_set passes, const et_regions *regions)
{
    const double share = fmin(2 * et_search_pixels(search, regions) / et_search_pixels(search, NULL), 1);
    double steps = 0;
    for (et_pass pass = ET_PASS_FIRST_DRAW; pass < ET_PASS_CAPACITY; pass++)
        steps += passes & ET_BIT(pass) ? search->given->steps[pass] * (pass == search->pass ? share : 1) : 0;
    return ET_WORK_OF_A_STEP * steps;
}

double et_work_of_passes(const et_search *search, const et_settings *settings, et_pass_set passes,
                         const et_regions *regions)
{
    return work_of(search, settings, passes, regions, true) + work_of_steps(search, passes, regions);
}

/* A scene that is only carried to a screen-space pass is not drawn again. */
double et_work_as_usual(const et_search *search, const et_regions *regions)
{
    et_pass_set passes = search->passes;
    for (et_pass pass = 0; pass < ET_PASS_COUNT && !et_search_draws(search); pass++)
        passes &= et_pass_describe(pass)->draws_scene ? ~ET_BIT(pass) : passes;
    return et_work_of_passes(search, &search->original.settings, passes, regions);
}

bool et_search_cannot_afford(const et_search *search, double work, const et_regions *sample)
{
    return work > search->budget / DEAREST_PART && work > DEAREST_PART * et_work_as_usual(search, sample);
}

void et_search_set_budget(et_search *search)
{
    const et_settings *settings = search->given->inputs.settings;
    /* Where every trial is many, the same budget would end before the usual mistakes had been tried. */
    const double fixed =
        BUDGET *
        (search->passes & ET_BIT(ET_PASS_SSAO) ? fmax(ways_to_break_ties(search, settings) / 4, 1) : 1);
    const double whole =
        work_of(search, settings, search->passes, NULL, false) + work_of_steps(search, search->passes, NULL);
    search->for_wholes =
        et_search_draws(search) && search->survey.regions.count ? WHOLES_SET_ASIDE * whole : 0;
    search->budget = fixed + BUDGET_OF_WHOLES * whole - search->for_wholes;
    search->encouragement = fixed / 2;
    search->reserve = fixed + RESERVE_OF_WHOLES * et_work_of_passes(search, settings, search->passes, NULL);
}
