/* A first run on ranges counts where doubts arise. If any are suspect, a second follows those to the pixels.
 */
#include "shader/audit.h"

#include "base/fail.h"
#include "shader/linked.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SUSPECTS_A_RUN = 32 - ET_FIRST_SUSPECT_BIT,
    MAX_SUSPECTS = 8 * SUSPECTS_A_RUN
};

/* Any value lies near a threshold now and then, and no shader can help that. It is a fault at this share. */
static const double SYSTEMATIC = 0.02;
/* Frequent ties may all be harmless, as where a flat area makes both choices equal. Chance then still changes
 * up to this share of the pixels. */
static const double BY_CHANCE = 0.001;

static const struct {
    const char *name, *text, *cure;
} HAZARDS[] = {
#define HAZARD(ID, ...) {__VA_ARGS__},
#include "shader/hazards.def"
#undef HAZARD
};

/* One kind of hazard on one line. */
typedef struct suspect {
    et_source_line line;
    et_hazard_kind kind;
    int number; /* in the order of the program */
    size_t pixels;
} suspect;

typedef struct audit {
    const et_image *marks;
    et_hazards *hazards;
    et_doubt_record record;
    et_doubt_tally *tallies;
    uint32_t (*bits)[ET_HAZARD_COUNT];
    _Atomic uint32_t *charged[MAX_SUSPECTS / SUSPECTS_A_RUN];
    suspect suspects[MAX_SUSPECTS];
    int suspect_count;
} audit;

static bool is_suspect(const et_doubt_tally *tally, et_hazard_kind kind)
{
    const double often = SYSTEMATIC * (double)tally->executions;
    if (kind == ET_HAZARD_BOUNDARY)
        return tally->origins[kind] > 0 && (double)tally->ties > often + 4 * tally->by_chance;
    return (double)tally->origins[kind] > (kind == ET_HAZARD_TIE ? often : 0);
}

static void sum_over_workers(et_doubt_tally *tallies, size_t count, int workers)
{
    for (size_t i = count; i < count * (size_t)workers; i++) {
        et_doubt_tally *total = &tallies[i % count];
        for (int kind = 0; kind < ET_HAZARD_COUNT; kind++)
            total->origins[kind] += tallies[i].origins[kind];
        total->executions += tallies[i].executions;
        total->ties += tallies[i].ties;
        total->by_chance += tallies[i].by_chance;
    }
}

/* Returns its number, or MAX_SUSPECTS if there is no room. */
static int find_or_add_suspect(audit *state, et_source_line line, et_hazard_kind kind)
{
    int number = 0;
    for (const suspect *known = state->suspects; number < state->suspect_count; number++, known++)
        if (known->kind == kind && known->line.number == line.number &&
            strcmp(known->line.file, line.file) == 0)
            return number;
    if (number < MAX_SUSPECTS)
        state->suspects[state->suspect_count++] = (suspect){line, kind, number, 0};
    return number;
}

static uint32_t bit_of(int number)
{
    return 1U << (ET_FIRST_SUSPECT_BIT + number % SUSPECTS_A_RUN);
}

/* Lists all the suspects, and gives a bit to those that this run follows. */
static void choose_suspects(audit *state, const et_program *program, int run)
{
    for (uint32_t i = 0; i < program->count; i++)
        for (et_hazard_kind kind = 0; kind < ET_HAZARD_COUNT; kind++) {
            const int number = is_suspect(&state->tallies[i], kind)
                                   ? find_or_add_suspect(state, program->lines[i], kind)
                                   : MAX_SUSPECTS;
            state->bits[i][kind] = number / SUSPECTS_A_RUN == run ? bit_of(number) : 0;
        }
}

static bool changes(const audit *state, int number, size_t pixel)
{
    return state->charged[number / SUSPECTS_A_RUN][pixel] & bit_of(number);
}

static int by_most_pixels(const void *first, const void *second)
{
    const suspect *a = first, *b = second;
    return a->pixels != b->pixels ? a->pixels < b->pixels ? 1 : -1 : a->number - b->number;
}

static void report(audit *state)
{
    et_hazards *hazards = state->hazards;
    for (suspect *tie = state->suspects; tie < state->suspects + state->suspect_count; tie++)
        if (tie->kind == ET_HAZARD_TIE &&
            (double)tie->pixels <= BY_CHANCE * state->marks->width * state->marks->height)
            tie->pixels = 0;
    qsort(state->suspects, (size_t)state->suspect_count, sizeof *state->suspects, by_most_pixels);
    for (const suspect *found = state->suspects;
         hazards->count < et_min(state->suspect_count, ET_MAX_HAZARDS) && found->pixels; found++) {
        et_hazard *hazard = &hazards->items[hazards->count++];
        *hazard = (et_hazard){HAZARDS[found->kind].name, HAZARDS[found->kind].text,
                              HAZARDS[found->kind].cure, "",
                              found->line.number,        found->pixels};
        (void)snprintf(hazard->file, sizeof hazard->file, "%s", found->line.file);
    }
    for (int y = 0; y < state->marks->height; y++) {
        uint8_t *row = et_image_row(state->marks, y);
        for (int x = 0; x < state->marks->width; x++) {
            int first = 0;
            while (first < hazards->count && !changes(state, state->suspects[first].number,
                                                      (size_t)y * (size_t)state->marks->width + (size_t)x))
                first++;
            row[x] = first < hazards->count ? (uint8_t)(first + 1) : 0;
        }
    }
}

static et_status audit_stage(void *user, et_stage_call stage, et_stage_function *run_stage,
                             const void *run_state, et_error *error)
{
    audit *state = user;
    const et_program *program = stage.program;
    const int workers = et_context_threads(stage.context);
    const size_t pixels = (size_t)state->marks->width * (size_t)state->marks->height;
    et_doubt_record *record = &state->record;
    record->tallies = state->tallies = calloc((size_t)workers * program->count + 1, sizeof *state->tallies);
    record->sets =
        calloc((size_t)workers * (program->register_scalars + program->shared_scalars), sizeof(uint32_t));
    state->bits = calloc(program->count + 1, sizeof *state->bits);
    if (!state->tallies || !record->sets || !state->bits)
        return ET_OUT_OF_MEMORY(error);
    stage.doubts = record;
    ET_TRY(run_stage(run_state, stage, error));
    sum_over_workers(state->tallies, program->count, workers);
    choose_suspects(state, program, 0);

    for (int run = 0; run * SUSPECTS_A_RUN < state->suspect_count; run++) {
        if (!(state->charged[run] = calloc(pixels, sizeof *state->charged[run])))
            return ET_OUT_OF_MEMORY(error);
        choose_suspects(state, program, run);
        *record = (et_doubt_record){NULL, (const uint32_t(*)[ET_HAZARD_COUNT])state->bits, record->sets,
                                    state->charged[run], et_image_size(state->marks)};
        ET_TRY(run_stage(run_state, stage, error));
        for (size_t pixel = 0; pixel < pixels; pixel++)
            for (uint32_t left = state->charged[run][pixel] >> ET_FIRST_SUSPECT_BIT; left; left &= left - 1)
                state->suspects[run * SUSPECTS_A_RUN + __builtin_ctz(left)].pixels++;
    }
    report(state);
    return ET_OK;
}

et_status et_pipeline_audit(et_context *context, const et_pipeline *pipeline, const et_image *marks,
                            et_hazards *hazards, et_error *error)
{
    audit state = {.marks = marks, .hazards = hazards};
    hazards->count = 0;
    const et_status status = et_pipeline_run_watched(
        context, pipeline, true, (et_pipeline_watch){.audit = audit_stage, .user = &state}, NULL, error);
    free(state.tallies);
    free(state.record.sets);
    free((void *)state.bits);
    for (size_t run = 0; run < ET_COUNT_OF(state.charged); run++)
        free((void *)state.charged[run]);
    return status;
}
