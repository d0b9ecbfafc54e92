/* Flags that change the draws of a job, as --set uniform.radius=0.5 does. Each stands for a member of a
 * draw's JSON. After "draw.NAME." it holds for one draw, and otherwise for every draw that has what it names.
 */
#include "io/job/draws.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool starts_with_section(const char *key)
{
    return et_after(key, "uniform.") || et_after(key, "texture.") || et_after(key, "define.") ||
           et_after(key, "constant.");
}

bool et_is_draw_key(const char *key)
{
    return et_after(key, "draw.") || starts_with_section(key);
}

/* The draws are not known yet, and a name may have dots: it ends at a section, or else at the last dot. */
static bool names_buffer(const char *key)
{
    const char *last = strrchr(key, '.') + 1;
    if (et_after(key, "draw.")) {
        key = et_after(key, "draw.");
        do
            key = strchr(key, '.') ? strchr(key, '.') + 1 : last;
        while (key != last && !starts_with_section(key));
    }
    return et_after(key, "texture.") ? strcmp(last, "buffer") == 0 : strcmp(key, "over") == 0;
}

/* job->draw_flags holds [value, outcome] for each key. The outcome is true once the flag has changed a draw,
 * and until then why it has not. */
et_status et_job_set_draw_key(et_job *job, const char *key, const char *value, et_error *error)
{
    json_t *flag = json_pack("[s, s]", value, "the job has no draw that this names");
    if (!flag || json_object_set_new(job->draw_flags, key, flag) != 0)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%.200s: the key or its value is not UTF-8", key);
    et_buffer buffer;
    return names_buffer(key) ? et_buffer_declare(&job->settings, value, &buffer, error) : ET_OK;
}

static json_t *item_json(const char *text, size_t length)
{
    char *end;
    const double number = strtod(text, &end);
    if (end > text && end + strspn(end, " ") == text + length && isfinite(number))
        return json_real((double)(float)number == (double)strtof(text, NULL) ? number
                                                                             : (double)strtof(text, NULL));
    const bool is_true = length == 4 && et_after(text, "true");
    return is_true || (length == 5 && et_after(text, "false")) ? json_boolean(is_true)
                                                               : json_stringn(text, length);
}

/* A number, true, false or text; or a list of those between commas. */
static json_t *value_json(const char *text)
{
    if (!strchr(text, ','))
        return item_json(text, strlen(text));
    json_t *list = json_array();
    for (const char *item = text; item; item = strchr(item, ',') ? strchr(item, ',') + 1 : NULL)
        if (json_array_append_new(list, item_json(item, strcspn(item, ","))) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

/* The key as it applies to one draw; NULL if it is for another. */
static const char *key_for(const char *key, const char *draw)
{
    return et_after(key, "draw.") ? et_after(et_after(et_after(key, "draw."), draw), ".") : key;
}

/* Takes over the value, and marks the flag as used. */
static et_status put(json_t *flag, json_t *object, const char *key, json_t *value, et_error *error)
{
    return json_object_set_new(object, key, value) == 0 && json_array_set_new(flag, 1, json_true()) == 0
               ? ET_OK
               : ET_OUT_OF_MEMORY(error);
}

static et_status note_miss(json_t *flag, const char *reason, et_error *error)
{
    return json_is_true(json_array_get(flag, 1)) ||
                   json_array_set_new(flag, 1, json_string_nocheck(reason)) == 0
               ? ET_OK
               : ET_OUT_OF_MEMORY(error);
}

/* Makes the member if the draw has none. */
static et_status find_section(json_t *draw, const char *key, json_t **section, et_error *error)
{
    const json_t *given;
    ET_TRY(et_value_object(draw, key, &given, error));
    if (!given)
        (void)json_object_set_new(draw, key, json_object());
    *section = json_object_get(draw, key);
    return ET_OK;
}

/* `key` is NAME.KEY. A key for both filters or both wraps replaces the job's own for either. */
static et_status change_texture(json_t *flag, json_t *draw, const char *key, const char *text,
                                et_error *error)
{
    static const char *const replaced[][3] = {
        {"filter", "mag_filter", "min_filter"}, {"wrap", "wrap_u", "wrap_v"}, {"buffer", "levels", "levels"}};
    const char *dot = strrchr(key, '.');
    char name[ET_MAX_TEXT_BYTES];
    (void)snprintf(name, sizeof name, "%.*s", dot ? (int)(dot - key) : 0, key);
    json_t *list = json_object_get(json_object_get(draw, "samplers"), name)
                       ? json_object_get(draw, "samplers")
                       : json_object_get(draw, "textures");
    json_t *texture = json_object_get(list, name);
    if (!dot || !texture || json_is_null(texture))
        return note_miss(flag,
                         dot ? "no draw lists that texture or sampler"
                             : "write texture.NAME.KEY, as in texture.tDepth.filter",
                         error);
    if (json_is_string(texture) &&
        json_object_set_new(list, name, json_pack("{s:O}", "buffer", texture)) != 0)
        return ET_OUT_OF_MEMORY(error);
    texture = json_object_get(list, name);
    for (size_t i = 0; i < ET_COUNT_OF(replaced); i++)
        for (int part = 1; part < 3 && strcmp(dot + 1, replaced[i][0]) == 0; part++)
            (void)json_object_del(texture, replaced[i][part]);
    return put(flag, texture, dot + 1, strcmp(dot + 1, "buffer") == 0 ? json_string(text) : value_json(text),
               error);
}

static et_status apply(json_t *flag, json_t *draw, const char *key, et_error *error)
{
    static const char *const own_keys[] = {ET_TARGET_KEYS, "flip_y", "half", "workgroups", NULL};
    const char *text = json_string_value(json_array_get(flag, 0));
    if (et_after(key, "texture."))
        return change_texture(flag, draw, et_after(key, "texture."), text, error);
    json_t *section = NULL;
    if (et_after(key, "define.")) {
        ET_TRY(find_section(draw, "defines", &section, error));
        return put(flag, section, et_after(key, "define."), json_string(text), error);
    }
    if (et_after(key, "constant.")) {
        ET_TRY(find_section(draw, "constants", &section, error));
        return put(flag, section, et_after(key, "constant."), value_json(text), error);
    }
    const char *nearest = et_nearest_name(key, own_keys);
    if (strcmp(key, nearest) == 0)
        return put(flag, draw, key, value_json(text), error);
    et_error miss;
    et_error_set(&miss, ET_ERROR_ARGUMENT,
                 "a flag sets a draw's uniform.NAME, texture.NAME.KEY, define.NAME, constant.NAME, or a key "
                 "such as %s",
                 nearest);
    return note_miss(flag, miss.message, error);
}

et_status et_draw_apply_flags(et_job *job, const char *name, json_t *object, et_error *error)
{
    ET_EACH_MEMBER (at, job->draw_flags) {
        const char *key = key_for(json_object_iter_key(at), name);
        if (key && !et_after(key, "uniform."))
            ET_TRY(apply(json_object_iter_value(at), object, key, error));
    }
    return ET_OK;
}

et_status et_draw_flagged_uniforms(et_job *job, const et_linked_draw *shaders, json_t *uniforms,
                                   et_error *error)
{
    ET_EACH_MEMBER (at, job->draw_flags) {
        json_t *flag = json_object_iter_value(at);
        const char *name =
            et_after(key_for(json_object_iter_key(at), et_draw_name(shaders->draw)), "uniform.");
        et_error miss;
        if (name && et_draw_find(shaders, ET_PART_UNIFORM, name, &miss) == ET_OK)
            ET_TRY(put(flag, uniforms, name, value_json(json_string_value(json_array_get(flag, 0))), error));
        else if (name)
            ET_TRY(note_miss(flag, miss.message, error));
    }
    return ET_OK;
}

et_status et_job_check_draw_flags(const et_job *job, et_error *error)
{
    ET_EACH_MEMBER (at, job->draw_flags) {
        const char *reason = json_string_value(json_array_get(json_object_iter_value(at), 1));
        if (reason)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "%.200s: %s", json_object_iter_key(at), reason);
    }
    return ET_OK;
}
