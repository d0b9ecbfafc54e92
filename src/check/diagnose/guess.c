/* Makes a guess, and puts it into words. */
#include "check/diagnose/search.h"

#include "base/fail.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FLOAT_DIGITS = 8,
    CACHE_LINE = 64
};

struct et_allocation {
    struct et_allocation *next;
    max_align_t data[];
};

static void *add_to_pool(et_search *search, struct et_allocation **pool, size_t bytes, bool is_zeroed)
{
    bytes += sizeof(struct et_allocation);
    struct et_allocation *allocation = search->status != ET_OK ? NULL
                                       : is_zeroed             ? calloc(1, bytes)
                                                               : malloc(bytes);
    if (!allocation) {
        search->status = ET_ERROR_MEMORY;
        return NULL;
    }
    allocation->next = *pool;
    *pool = allocation;
    return allocation->data;
}

void *et_pool_allocate(et_search *search, struct et_allocation **pool, size_t bytes)
{
    return add_to_pool(search, pool, bytes, true);
}

static et_image add_image(et_search *search, struct et_allocation **pool, et_size size, et_format format,
                          bool is_zeroed)
{
    const size_t stride = (size_t)size.width * (size_t)et_format_describe(format)->bytes;
    return (et_image){add_to_pool(search, pool, stride * (size_t)size.height, is_zeroed), size.width,
                      size.height, (ptrdiff_t)stride, format};
}

et_image et_pool_image(et_search *search, struct et_allocation **pool, et_size size, et_format format)
{
    return add_image(search, pool, size, format, false);
}

et_image et_pool_zeros(et_search *search, struct et_allocation **pool, et_size size, et_format format)
{
    return add_image(search, pool, size, format, true);
}

bool et_block_reserve_sparse(et_block *block, size_t bytes)
{
    if (block->data && bytes <= block->capacity)
        return true;
    et_block_release(block);
    const size_t capacity = (bytes / CACHE_LINE + 1) * CACHE_LINE;
    block->data = aligned_alloc(CACHE_LINE, capacity);
    block->capacity = block->data ? capacity : 0;
    return block->data != NULL;
}

void et_pool_release(struct et_allocation **pool)
{
    while (*pool) {
        struct et_allocation *first = *pool;
        *pool = first->next;
        free(first);
    }
}

void *et_guess_memory(et_search *search, size_t bytes)
{
    return et_pool_allocate(search, &search->fresh, bytes);
}

void et_guess_keep(et_search *search)
{
    while (search->fresh) {
        struct et_allocation *first = search->fresh;
        search->fresh = first->next;
        first->next = search->kept;
        search->kept = first;
    }
}

et_guess *et_guess_start(et_search *search, et_mistake mistake, int cost)
{
    et_pool_release(&search->fresh);
    search->guess = search->base;
    et_guess_add(search, mistake, cost);
    return &search->guess;
}

void et_guess_add(et_search *search, et_mistake mistake, int cost)
{
    et_guess *guess = &search->guess;
    assert(guess->clause_count < (int)ET_COUNT_OF(guess->clauses));
    guess->clauses[guess->clause_count++] = (et_clause){.mistake = mistake, .cost = cost};
}

static et_clause *last_clause(et_search *search)
{
    return &search->guess.clauses[search->guess.clause_count - 1];
}

void et_guess_name(et_search *search, const char *key)
{
    et_clause *clause = last_clause(search);
    (void)snprintf(clause->name, sizeof clause->name, "%s", key);
    /* A flag's words are those of its first change, so it gets no second. */
    for (const et_clause *earlier = search->guess.clauses; earlier < clause; earlier++)
        search->guess.is_refused |= earlier->flags[0] && strcmp(earlier->name, clause->name) == 0;
}

void et_guess_flag(et_search *search, const char *format, ...)
{
    char word[ET_MAX_SENTENCE_BYTES], *flags = last_clause(search)->flags;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    const size_t length = strlen(flags);
    if (!strchr(word, ' ') && length + strlen(word) + 2 <= ET_MAX_FLAG_BYTES)
        (void)snprintf(flags + length, ET_MAX_FLAG_BYTES - length, "%s%.318s", length ? " " : "", word);
    else
        et_guess_transform(search, "change %.*s so in the job", (int)strcspn(word, "="), word);
}

void et_guess_say(et_search *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_clause(search)->text, ET_MAX_CLAUSE_BYTES, format, arguments);
    va_end(arguments);
}

void et_guess_transform(et_search *search, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_clause(search)->transform, ET_MAX_CLAUSE_BYTES, format, arguments);
    va_end(arguments);
}

void et_guess_fitted(et_search *search, float value)
{
    int digits = 1;
    while (digits < FLOAT_DIGITS && isfinite(value) && (float)et_round_to_digits(value, digits) != value)
        digits++;
    last_clause(search)->cost += digits;
    last_clause(search)->is_fitted = true;
    last_clause(search)->is_zeroed |= value == 0;
}

void et_guess_bound_by(et_search *search, et_bounder *bounder, int variant)
{
    search->guess.is_refused |= search->guess.bounder != NULL;
    search->guess.bounder = bounder;
    search->guess.variant = variant;
}

static bool gives_draws_the_camera(const et_search *search)
{
    ET_EACH_SEARCHED_DRAW(pass, search)
    {
        const et_shader_draw *draw = et_pass_draw(&search->original.settings, pass);
        for (int i = 0; i < draw->uniform_count; i++)
            if (draw->uniforms[i].source != ET_UNIFORM_GIVEN &&
                draw->uniforms[i].source < ET_UNIFORM_FRAME_SIZE)
                return true;
    }
    return false;
}

bool et_search_concerns(const et_search *search, const et_setting_info *info)
{
    const et_pass_set readers =
        gives_draws_the_camera(search) ? et_setting_readers(&search->original.settings, info) : info->readers;
    /* A profile or a preset only stands for other keys, which are tried themselves. */
    if (!(readers & search->passes) || info->offset == offsetof(et_settings, profile) ||
        info->offset == offsetof(et_settings, presets))
        return false;
    /* A scene that is only carried to a screen-space pass is not drawn again for each guess. */
    for (et_pass pass = 0; pass < search->pass && !et_search_draws(search); pass++)
        if ((info->readers & search->passes & ET_BIT(pass)) && et_pass_describe(pass)->draws_scene)
            return false;
    return true;
}

static bool is_same_key(et_setting a, et_setting b)
{
    return a.info == b.info && a.buffer == b.buffer;
}

static bool is_plain_key(const et_clause *clause)
{
    return clause->key_count > 0 && !clause->text[0];
}

static void drop_clause(et_guess *guess, int i)
{
    memmove(&guess->clauses[i], &guess->clauses[i + 1],
            (size_t)(--guess->clause_count - i) * sizeof(et_clause));
}

/* A new value for a key that was itself the mistake takes the old one's place. */
static void note_key(et_search *search, et_setting setting)
{
    et_guess *guess = &search->guess;
    for (int i = guess->clause_count - 2; i >= 0; i--)
        if (is_plain_key(&guess->clauses[i]) && is_same_key(guess->clauses[i].keys[0], setting))
            drop_clause(guess, i);
    et_clause *clause = last_clause(search);
    assert(clause->key_count < ET_MAX_CLAUSE_KEYS);
    clause->keys[clause->key_count++] = setting;
}

void et_guess_write(et_search *search, et_setting setting, const et_setting_value *value)
{
    search->guess.is_refused |= et_setting_check(setting.info, value, NULL) != ET_OK;
    et_setting_write(&search->guess.settings, setting, value);
    et_setting_mark_chosen(&search->guess.settings, setting);
    note_key(search, setting);
}

void et_guess_set(et_search *search, const char *format, ...)
{
    char words[ET_MAX_SENTENCE_BYTES], *rest = NULL;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    for (char *key = strtok_r(words, " ", &rest); key; key = strtok_r(NULL, " ", &rest)) {
        char *value = key + strcspn(key, "=");
        const bool has_value = *value;
        *value++ = '\0';
        et_setting setting; /* A buffer's name may hold a space, which no word can. */
        if (!has_value || et_setting_locate(&search->guess.settings, key, &setting, NULL) != ET_OK) {
            search->guess.is_refused = true;
            return;
        }
        assert(setting.info->type != ET_SETTING_TABLE); /* which the settings would own */
        search->guess.is_refused |= et_settings_set(&search->guess.settings, key, value, NULL) != ET_OK;
        note_key(search, setting);
    }
}

int et_guess_cost(const et_guess *guess)
{
    int cost = 0;
    for (int i = 0; i < guess->clause_count; i++)
        cost += guess->clauses[i].cost;
    return cost;
}

static const char *name_of(const et_clause *clause)
{
    static const char *const names[] = {
#define MISTAKE(id, name, meaning) [ET_MISTAKE_##id] = (name),
#include "check/diagnose/mistakes.def"
#undef MISTAKE
    };
    if (clause->name[0])
        return clause->name;
    return clause->mistake == ET_MISTAKE_SETTING ? clause->keys[0].info->key : names[clause->mistake];
}

bool et_guess_is_alike(const et_guess *a, const et_guess *b)
{
    int shared = 0;
    for (const et_clause *own = a->clauses; own < a->clauses + a->clause_count; own++) {
        const bool is_choice = is_plain_key(own) && own->cost == ET_COST_CONVENTION;
        bool has_like = false;
        for (const et_clause *other = b->clauses; other < b->clauses + b->clause_count; other++)
            has_like |= strcmp(name_of(own), name_of(other)) == 0;
        shared += has_like && (!is_choice || et_settings_agree(&a->settings, &b->settings, own->keys[0]));
    }
    return shared == a->clause_count && shared == b->clause_count;
}

void et_guess_drop_undone(et_search *search)
{
    et_guess *guess = &search->guess;
    for (int i = guess->clause_count - 1; i >= 0; i--)
        if (is_plain_key(&guess->clauses[i]) &&
            et_settings_agree(&guess->settings, &search->original.settings, guess->clauses[i].keys[0]))
            drop_clause(guess, i);
    guess->is_refused |= guess->clause_count == 0;
}

void et_sentence_append(char text[ET_MAX_SENTENCE_BYTES], const char *separator, const char *format, ...)
{
    size_t length = strlen(text);
    if (length)
        (void)snprintf(text + length, ET_MAX_SENTENCE_BYTES - length, "%s", separator);
    length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, ET_MAX_SENTENCE_BYTES - length, format, arguments);
    va_end(arguments);
}

#define SCALED_GRADIENT "the threshold differs, or the gradient is scaled or left squared, so that in effect"

/* What some values mean, where the key does not say it. */
static const char *meaning_of(const char *key, const char *value)
{
    static const struct {
        const char *key, *value, *meaning;
    } meanings[] = {
        {"origin", NULL, "the shader's rows are flipped against the picture"},
        {"ndc.y", NULL, "y is flipped between clip space and the texture"},
        {"camera.ortho_height", NULL, "the division by w is missing, or the view is otherwise orthographic"},
        {"depth.reversed", "false", "reversed depth is taken for forward depth"},
        {"depth.reversed", "true", "depth is reversed"},
        {"raster.front_face", NULL, "the winding is wrong, so front and back faces are exchanged"},
        {"raster.cull", "front", "only back faces are drawn, as under the opposite winding"},
        {"ssao.bitangent", NULL, "the bitangent has the opposite sign"},
        {"ssao.range_check", "none", "the range check is missing"},
        {"ssao.range_check", NULL, "the range check is of another kind"},
        {"ssao.noise_mapping", "encode", "the noise is stored from 0 to 1 and not decoded"},
        {"ssao.noise_mapping", "decode", "the noise is decoded by 2t - 1"},
        {"ssao.noise_wrap", "clamp", "the noise is not tiled, since its texture clamps"},
        {"ssao.noise_screen", NULL, "the noise is wrongly tiled, with a scale for another screen"},
        {"ssao.rotate", "false", "the noise does not rotate the kernel"},
        {"ssao.background", "occludes", "the background occludes, which draws a halo"},
        {"ssao.wrap", "skip", "taps beyond the frame are skipped, and still count in the divisor"},
        {"ssao.wrap", "drop", "taps beyond the frame are dropped, from the divisor too"},
        {"ssao.wrap", "border", "taps beyond the frame read a border that holds the clear value"},
        {"ssao.tap_depth", "alpha", "the taps read the distance from the fourth channel of position, alpha"},
        {"ssao.range_from", NULL, "the range check measures from another point"},
        {"ssao.fade", NULL, "occlusion fades with distance"},
        {"ssao.radius_limit", NULL, "the radius is limited near the eye"},
        {"depth.ray", "pixel", "positions are rebuilt on the pixel's own ray, and so lie off the surface"},
        {"normal.source", "quad", "normals come from dFdx and dFdy"},
        {"ao_blur.draws", NULL, "the blur is split into draws in another way"},
        {"ssao.wrap", NULL, "taps beyond the border use another wrap mode"},
        {"ao_blur.wrap", NULL, "the blur's border uses another wrap mode"},
        {"lighting.ao", "none", "ambient occlusion is not applied"},
        {"blur.axes", "x", "the vertical direction of the blur is missing"},
        {"blur.axes", "y", "the horizontal direction of the blur is missing"},
        {"edges.depth_threshold", NULL, SCALED_GRADIENT},
        {"edges.normal_threshold", NULL, SCALED_GRADIENT},
        {"edges.color_threshold", NULL, SCALED_GRADIENT},
        {"outline", "none", "no outline was drawn"},
    };
    for (size_t i = 0; i < ET_COUNT_OF(meanings); i++)
        if (strcmp(key, meanings[i].key) == 0 &&
            (!meanings[i].value || strcmp(value, meanings[i].value) == 0))
            return meanings[i].meaning;
    return NULL;
}

/* Free it with free(). NULL if memory ran out. */
static char *value_text(et_search *search, const et_settings *settings, const char *key)
{
    char *text;
    if (et_settings_get(settings, key, &text, NULL) == ET_ERROR_MEMORY)
        search->status = ET_ERROR_MEMORY;
    return text;
}

static void say_change(et_search *search, const et_guess *guess, et_setting setting,
                       char text[ET_MAX_SENTENCE_BYTES])
{
    char key[ET_MAX_TEXT_BYTES];
    et_setting_key_in(&guess->settings, setting, key);
    char *now = value_text(search, &guess->settings, key);
    char *before = value_text(search, search->given->inputs.settings, key);
    if (now && before) {
        const bool was_orthographic = strcmp(key, "camera.ortho_height") == 0 && strcmp(before, "0") != 0;
        const char *meaning = was_orthographic ? NULL : meaning_of(key, now);
        et_sentence_append(text, "; and ", "%s%s%s is %.100s, not %.100s", meaning ? meaning : "",
                           meaning ? ": " : "", key, now, before);
    }
    free(now);
    free(before);
}

static void list_setting(et_search *search, const et_guess *guess, et_setting setting,
                         et_closest_guess *words)
{
    char key[ET_MAX_TEXT_BYTES];
    et_setting_key_in(&guess->settings, setting, key);
    char *value = value_text(search, &guess->settings, key);
    if (value && strlen(words->settings) + strlen(key) + strlen(value) + 3 < sizeof words->settings)
        et_sentence_append(words->settings, " ", "%s=%s", key, value);
    else
        et_sentence_append(words->transform, "; and ", "change %s so; it is too long to give here", key);
    free(value);
}

static bool sets_key(const et_guess *guess, et_setting setting)
{
    for (const et_clause *clause = guess->clauses; clause < guess->clauses + guess->clause_count; clause++)
        for (int i = 0; i < clause->key_count; i++)
            if (is_same_key(clause->keys[i], setting))
                return true;
    return false;
}

/* Keys come in the order of their table, so that a name does not depend on which mistake was found first. */
static int by_name_order(const void *left, const void *right)
{
    const et_clause *a = left, *b = right;
    if (a->mistake != b->mistake)
        return a->mistake < b->mistake ? -1 : 1;
    const et_setting_info *first = a->keys[0].info, *second = b->keys[0].info;
    return first && second && first != second ? (first < second ? -1 : 1) : strcmp(a->text, b->text);
}

void et_guess_describe(et_search *search, const et_guess *guess, et_closest_guess *words)
{
    *words = (et_closest_guess){0};
    char name[ET_MAX_SENTENCE_BYTES] = "";
    et_clause clauses[ET_COUNT_OF(guess->clauses)];
    memcpy(clauses, guess->clauses, sizeof clauses);
    qsort(clauses, (size_t)guess->clause_count, sizeof *clauses, by_name_order);
    for (const et_clause *clause = clauses; clause < clauses + guess->clause_count; clause++) {
        et_sentence_append(name, "+", "%s", name_of(clause));
        if (clause->text[0])
            et_sentence_append(words->text, "; and ", "%s", clause->text);
        else
            say_change(search, guess, clause->keys[0], words->text);
        if (strlen(words->settings) + strlen(clause->flags) + 2 > sizeof words->settings)
            et_sentence_append(words->transform, "; and ", "change the draw so; it is too long to give here");
        else if (clause->flags[0])
            et_sentence_append(words->settings, " ", "%s", clause->flags);
        if (clause->transform[0])
            et_sentence_append(words->transform, "; and ", "%s", clause->transform);
    }
    (void)snprintf(words->name, sizeof words->name, "%.*s", (int)sizeof words->name - 1, name);
    ET_EACH_SETTING_IN (&guess->settings, setting)
        if (sets_key(guess, setting))
            list_setting(search, guess, setting, words);
}
