/* The search for a mistake. A guess is other settings, another scene, or transformed images. It is tried on a
 * few dozen failing pixels, then on a larger sample, then in a large frame on a survey, and on the whole
 * buffer only if those are legal. */
#ifndef ET_CHECK_DIAGNOSE_SEARCH_H
#define ET_CHECK_DIAGNOSE_SEARCH_H

#include "check/diagnose/transform.h"
#include "check/verify/judge.h"
#include "check/verify/regions.h"
#include "check/verify/uniforms.h"
#include "settings/buffers.h"

typedef enum et_mistake {
    ET_MISTAKE_SETTING, /* named by its key */
#define MISTAKE(id, name, meaning) ET_MISTAKE_##id,
#include "check/diagnose/mistakes.def"
#undef MISTAKE
} et_mistake;

/* How much a guess assumes. Of those that fit the cheapest is named, and a dearer one needs more evidence. */
enum {
    ET_COST_CONVENTION = 1, /* one of a few usual ways; a fitted number adds its digits to this */
    ET_COST_ALTERATION = 2  /* one of many changes to an integer, a table or an image */
};

enum {
    ET_MAX_MISTAKES = 3, /* at once */
    ET_MAX_CLAUSE_KEYS = 4,
    ET_MAX_CLAUSE_BYTES = 200,
    ET_MAX_FLAG_BYTES = 320,
    ET_MAX_VARIED = 16, /* textures of a draw, or numbers of a uniform, that are tried one by one */
    ET_MAX_UNKNOWNS = 4,
    ET_MAX_SAMPLE_RUNS = 192,
    ET_MAX_CANDIDATES = 3,
    ET_MAX_FITS = 16
};

/* Its multiples, less their whole parts, spread any count evenly. */
#define ET_GOLDEN_RATIO 0.6180339887

/* One mistake of a guess. */
typedef struct et_clause {
    et_mistake mistake;
    char name[ET_MAX_TEXT_BYTES]; /* a key that names it instead; may be empty */
    int cost;
    bool is_fitted;
    bool is_zeroed; /* a fitted number is 0, which turns a term off */
    bool is_loose;  /* numbers far from its own fit as well, so it is never proven */
    int key_count;
    et_setting keys[ET_MAX_CLAUSE_KEYS]; /* that a user sets to reproduce it */
    char text[ET_MAX_CLAUSE_BYTES];      /* empty: the change of the first key says it all */
    char transform[ET_MAX_CLAUSE_BYTES];
    char flags[ET_MAX_FLAG_BYTES]; /* KEY=VALUE words that change a job's draws as it does */
} et_clause;

typedef struct et_search et_search;
typedef struct et_trial et_trial;

/* Bounds the failed buffers by running passes on images or a scene that it rearranges. */
typedef et_status et_bounder(et_search *search, et_trial *trial, const et_regions *regions);

/* Gives the vertices of a scene another form, in the trial's memory. None may move. NULL if memory ran out.
 */
typedef const et_scene *et_remaker(et_search *search, et_trial *trial, const et_pass_call *call);

/* An input that the shader read through a transform. It is made only as far as a trial reads it. */
typedef struct et_changed_input {
    struct et_changed_input *next;
    et_buffer buffer;
    et_transform transform;
    et_range_image from, to;
    bool is_whole;
} et_changed_input;

typedef struct et_guess {
    et_settings settings;
    const et_scene *scene;
    et_bounds seen;            /* what the shader read in place of these inputs */
    et_changed_input *changed; /* those of them that are yet to be made; may be NULL */
    et_transform output;       /* of the failed buffers */
    bool is_bounded;           /* it is judged by bounds, even where the scene could judge it */
    bool maps_unrounded;       /* the shader changed its result before it was stored */
    et_bounder *bounder;       /* may be NULL */
    int variant;               /* for the bounder */
    et_remaker *remaker;       /* may be NULL */
    int remake;                /* for the remaker */

    bool is_refused; /* it makes no sense here, so trying it does nothing */
    int clause_count;
    et_clause clauses[ET_MAX_MISTAKES + 2]; /* a pair of keys is added before old clauses on them go */
} et_guess;

/* A guess, run and judged. Zero is an empty one. It keeps its memory from one guess to the next. */
struct et_trial {
    const et_guess *guess;
    et_settings settings; /* the guess's, with a wider format where its result is mapped unrounded */
    et_ranges ranges;
    et_images actual;
    et_bounds bounds; /* absent where a pass that draws the scene was judged by its own checker */
    et_image mask;    /* from a bounder, in place of the given one; usually absent */
    et_judgement judgements[ET_BUFFER_CAPACITY];
    et_tally total; /* of the judged buffers; its amounts are values, not codes */
    et_scene thinned;
    struct et_allocation *memory;
    et_block states[ET_BUFFER_CAPACITY], lower[ET_BUFFER_CAPACITY], upper[ET_BUFFER_CAPACITY];
    et_block mirrored, rects, indices;
};

/* Runs of pixels on which guesses are tried before the whole. The probe is the first few, all of which fail.
 */
typedef struct et_sample {
    et_rect runs[ET_MAX_SAMPLE_RUNS];
    int probe_count, count;
} et_sample;

/* The base's bounds on the first runs of the sample, before any transform of the output. */
typedef struct et_lender {
    et_guess guess;
    et_trial trial;
    int runs;
} et_lender;

/* Patches that are spread over a large frame. A small one has none. */
typedef struct et_survey {
    et_rect patches[ET_MAX_SAMPLE_RUNS];
    et_regions regions;
    et_tally original; /* it has no pixels until it is needed */
} et_survey;

typedef struct et_candidate {
    et_guess guess;
    double misfit;
} et_candidate;

/* A guess under which no pixel fails. */
typedef struct et_fit {
    et_guess guess;
    int cost;
    bool is_proven;
} et_fit;

struct et_search {
    const et_ranges *given;
    et_pass pass;
    et_pass_set passes;              /* that one, and those that are carried to it */
    et_buffer_set judged, failed;    /* a drawn pass's outputs are judged together; otherwise these are one */
    et_buffer buffer;                /* the first that failed */
    et_buffer_set sources;           /* the supplied buffers upstream */
    const et_buffer_result *results; /* of each buffer, as given */
    bool is_two_valued; /* the failing pixels of a screen-space pass hold no more than two values */
    et_size size;       /* of the failed buffers */

    et_guess original, base, guess;     /* the base is the original with the mistakes assumed so far */
    et_camera camera;                   /* the base's */
    et_trial first, rival;              /* of the original; of the guess less one mistake */
    et_trial sampled, surveyed, whole;  /* of the guess */
    struct et_allocation *fresh, *kept; /* memory of the guess, and of those that are remembered */

    et_sample sample;
    et_tally on_probe, on_sample; /* of the base */
    et_lender lenders[2][2]; /* by maps_unrounded and filters_centres; each is run when it is first needed */
    int reach; /* in pixels: how far a failed draw reads what is carried to it, on the sample; 0 if anywhere
                */
    et_survey survey;
    struct et_draw_boxes *boxes; /* for each of the original's draws; NULL until they are needed */

    int candidate_count, fit_count;
    et_candidate candidates[ET_MAX_CANDIDATES]; /* the closest that do not fit, best first */
    et_fit fits[ET_MAX_FITS];                   /* proven ones first, and then the cheapest */
    et_guess closest;                           /* it has no clause until there is one */
    double explained, merit;                    /* of the closest */

    bool filters_centres; /* as in et_ranges, where some of the failures show a need for it */
    double work, budget;  /* in nanoseconds that the work is reckoned to take, on any machine */
    bool was_cut_short;
    double encouragement; /* that is added to the budget when a guess first comes close */
    double for_wholes;    /* that only trials of the whole may spend, before they draw on the budget */
    double reserve;       /* that may be added to the budget to prove a cause */
    et_status status;     /* only a lack of memory ends the search */
};

static inline bool et_search_is_over(const et_search *search)
{
    return search->status != ET_OK || search->work > search->budget;
}

static inline bool et_search_draws(const et_search *search)
{
    return et_pass_describe(search->pass)->draws_scene;
}

static inline size_t et_triangle_count(const et_scene *scene)
{
    size_t count = 0;
    for (size_t i = 0; i < scene->draw_count; i++)
        count += scene->draws[i].mesh.triangle_count;
    return count;
}

static inline et_list et_list_without(const et_list *list, int place)
{
    et_list rest = {0};
    for (int i = 0; i < list->count; i++)
        if (i != place)
            rest.items[rest.count++] = list->items[i];
    return rest;
}

/* guess.c: making a guess, and putting it into words. */

/* Makes the guess the base with one more mistake, which the calls below describe. */
et_guess *et_guess_start(et_search *search, et_mistake mistake, int cost);
void et_guess_add(et_search *search, et_mistake mistake, int cost);
/* Names the mistake by a key, which need not be one that it sets. */
void et_guess_name(et_search *search, const char *key);
void et_guess_say(et_search *search, const char *format, ...) __attribute__((format(printf, 2, 3)));
void et_guess_transform(et_search *search, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Notes a KEY=VALUE word that changes a job's draws as the guess does. */
void et_guess_flag(et_search *search, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Applies KEY=VALUE words, between spaces. */
void et_guess_set(et_search *search, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Sets a key without going through text. A table's numbers must be the guess's own memory. */
void et_guess_write(et_search *search, et_setting setting, const et_setting_value *value);
/* Declares that the mistake has this fitted number in it. */
void et_guess_fitted(et_search *search, float value);
void et_guess_bound_by(et_search *search, et_bounder *bounder, int variant);

/* These last as long as the guess, or the pool. On failure they give NULL or no data, and the search is over.
 * All are zeroed but et_pool_image(), of which a sample touches few pages. */
void *et_guess_memory(et_search *search, size_t bytes);
void *et_pool_allocate(et_search *search, struct et_allocation **pool, size_t bytes);
et_image et_pool_image(et_search *search, struct et_allocation **pool, et_size size, et_format format);
et_image et_pool_zeros(et_search *search, struct et_allocation **pool, et_size size, et_format format);
/* et_block_reserve for what is written here and there, where to clear a huge page for each would be slow. */
bool et_block_reserve_sparse(et_block *block, size_t bytes);
/* Lets the guess's memory outlive the next guess. */
void et_guess_keep(et_search *search);
void et_pool_release(struct et_allocation **pool);

int et_guess_cost(const et_guess *guess);
/* Whether two guesses name the same mistakes, and differ at most in their numbers or details. */
bool et_guess_is_alike(const et_guess *a, const et_guess *b);
/* Forgets each key that is back at its declared value. */
void et_guess_drop_undone(et_search *search);
/* Fills all but `explained`. */
void et_guess_describe(et_search *search, const et_guess *guess, et_closest_guess *words);

/* Adds to a sentence, after the separator unless it is empty. */
void et_sentence_append(char text[ET_MAX_SENTENCE_BYTES], const char *separator, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Whether a change of the key can reach the failed buffers. */
bool et_search_concerns(const et_search *search, const et_setting_info *info);

/* work.c: what a trial costs. */

enum {
    ET_WORK_TO_COPY = 2,        /* a pixel */
    ET_WORK_TO_CONVERT = 20,    /* a pixel, through doubles */
    ET_WORK_OF_A_TRIANGLE = 200 /* that is drawn */
};

/* Of one instruction of a user's shader, on one lane. */
#define ET_WORK_OF_A_STEP 0.33

/* Of running those passes for the regions of the failed buffers, or with NULL for the whole. */
double et_work_of_passes(const et_search *search, const et_settings *settings, et_pass_set passes,
                         const et_regions *regions);
/* The same without the steps of users' shaders, which are counted as they run. */
double et_work_unmetered(const et_search *search, const et_settings *settings, et_pass_set passes,
                         const et_regions *regions);
/* That of the original on those regions, with every pass that a guess can change. */
double et_work_as_usual(const et_search *search, const et_regions *regions);
/* Whether one trial on a sample would take the time of many others, as that of a far wider flood does. */
bool et_search_cannot_afford(const et_search *search, double work, const et_regions *sample);
void et_search_set_budget(et_search *search);

static inline double et_search_pixels(const et_search *search, const et_regions *regions)
{
    return regions ? et_regions_area(regions) : (double)search->size.width * search->size.height;
}

/* trial.c: running a guess. */

/* Judges the regions, or with NULL the whole. The whole and the survey also give states. False if the guess
 * makes no sense. */
bool et_trial_run(et_search *search, et_trial *trial, const et_guess *guess, const et_regions *regions);
/* Makes the first trial out of the judgements that the search began with. */
void et_trial_adopt(et_search *search, const et_judgement judgements[ET_BUFFER_CAPACITY]);
/* Finishes the inputs that a guess changes, so that others can be made from them. */
void et_guess_complete_inputs(et_search *search, const et_guess *guess);
/* Whether the whole that was judged has no failure, and then what keeps that from being conclusive. */
bool et_trial_is_legal(const et_trial *trial);
et_doubt_kind et_trial_doubt(et_search *search, const et_trial *trial);
void et_trial_release(et_trial *trial);

/* For bounders: gives the call an output of its own, if it has none yet, and runs the pass on the regions. */
et_status et_trial_call(et_search *search, et_trial *trial, et_pass pass, et_pass_call *call,
                        et_buffer output, et_format format, const et_regions *regions);

/* thinning.c */

/* Makes the trial's `thinned` the call's scene, less most of the triangles that miss the regions. */
et_status et_scene_thin(et_search *search, et_trial *trial, const et_pass_call *call,
                        const et_regions *regions);

/* reach.c */

/* Sets the reach, from the sample of the original. */
void et_search_find_reach(et_search *search);

/* survey.c */

void et_survey_lay_out(et_search *search);

/* search.c: weighing a guess. */

/* How far the probe or the sample is from legal: 0 if it is, 1 under the base, infinite if it is refused. */
double et_guess_misfit(et_search *search, bool on_probe);
/* Whether some pixel of the whole buffer fails under the guess. */
bool et_guess_is_refuted(et_search *search);
void et_guess_try(et_search *search);
/* For a guess whose ranges are wide just where the buffer fails. The whole must still give the evidence. */
void et_guess_try_however_wide(et_search *search);
/* For a guess that leaves some pixels unjudged. It claims only that nothing else
 * fails, so it is the cause if the rest passes conclusively. */
void et_guess_try_as_mask(et_search *search);
/* Offers a guess that does no more than widen the ranges, as the closest and never as a cause. */
void et_guess_try_as_excuse(et_search *search);
/* Tries a guess on the survey or the whole, and draws a sample from its failures. False if it is no better
 * than the original. */
bool et_search_examine(et_search *search, const et_guess *guess, et_sample *sample);
/* Makes an examined guess the base. False if it makes no sense. */
bool et_search_assume(et_search *search, const et_guess *guess, const et_sample *sample);

static inline bool et_search_has_cause(const et_search *search)
{
    return search->fit_count > 0 && search->fits[0].is_proven;
}

/* guess_numbers.c: fitting numbers. */

typedef struct et_unknowns {
    /* Starts a guess with these values, at least one of which differs from its start. */
    void (*guess)(et_search *search, const struct et_unknowns *unknowns, const float *values);
    const void *data;
    int count;
    float start[ET_MAX_UNKNOWNS]; /* under the base */
    unsigned held;                /* a bit for each that keeps that value */
    const double *estimates;      /* `count` at a time, to try first; may be NULL */
    int estimate_count;
    double leeway; /* a factor on each that must be refuted; 0 selects the usual one */
} et_unknowns;

void et_try_unknowns(et_search *search, const et_unknowns *unknowns);
/* Of the value's magnitude, which is neither zero nor infinite. */
double et_power_of_ten_below(double value);
/* The value with that many significant decimal digits. */
double et_round_to_digits(double value, int digits);

/* guess_images.c */

/* Makes the shader read an input, supplied or carried, through a transform. */
void et_guess_input(et_search *search, et_buffer buffer, const et_transform *transform);
/* For bounders: moves the call's inputs into a frame of zeros, `margin` pixels from its first row and column.
 */
et_status et_call_enlarge(et_search *search, et_trial *trial, et_pass_call *call, int margin, et_size size);

/* guess_draw_state.c */

/* NOLINTBEGIN(bugprone-macro-parentheses): `pass` is a name being declared */
#define ET_EACH_SEARCHED_DRAW(pass, search)                                                                  \
    for (et_pass pass = ET_PASS_FIRST_DRAW; pass < ET_PASS_CAPACITY; pass++)                                 \
        if ((search)->passes & ET_BIT(pass))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Gives the guess a copy of a user's draw to change. All is NULL if memory ran out. */
et_varied_draw et_guess_draw(et_search *search, et_pass pass, int added_uniforms);
/* `may_be_general`: the key needs no "draw.NAME." in a job with one draw. */
void et_guess_draw_flag(et_search *search, et_pass pass, bool may_be_general, const char *key,
                        const char *value);

/* guess_camera.c */

/* Makes NDC along `axis` become scale * NDC + offset. */
void et_projection_remap(et_matrix *projection, int axis, double scale, double offset);

/* The families of guesses. */
void et_try_constant(et_search *search);
void et_try_flips(et_search *search);
void et_try_choices(et_search *search);
void et_try_choice_pairs(et_search *search);
void et_try_conventions(et_search *search);
void et_try_formats(et_search *search);
void et_try_cameras(et_search *search);
void et_try_camera_numbers(et_search *search);
void et_try_unwritten_pixels(et_search *search);
void et_try_output_images(et_search *search);
void et_try_output_numbers(et_search *search);
void et_try_input_images(et_search *search);
void et_try_zero_border(et_search *search);
void et_try_numbers(et_search *search);
void et_try_number_pairs(et_search *search);
void et_try_ports(et_search *search);
void et_try_port_numbers(et_search *search);
void et_try_ssao(et_search *search);
void et_try_ssao_numbers(et_search *search);
void et_try_blurs(et_search *search);
void et_try_blur_numbers(et_search *search);
void et_try_flood(et_search *search);
void et_try_materials(et_search *search);
void et_try_scenes(et_search *search);
void et_try_draw_states(et_search *search);
void et_try_uniforms(et_search *search);
void et_try_uniform_numbers(et_search *search);
void et_try_draws_in_halves(et_search *search);
void et_try_wider_allowances(et_search *search);

#endif
