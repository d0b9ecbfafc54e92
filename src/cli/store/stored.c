#include "cli/store/stored.h"

#include "base/fail.h"
#include "base/text.h"
#include "frame/graph.h"
#include "io/job/job.h"
#include "io/text/markup.h"
#include "settings/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

et_settings et_settings_for_storing(const et_settings *settings)
{
    et_settings plain = et_settings_borrow(settings);
    plain.file = (et_file_layout){0};
    memset(plain.files, 0, sizeof plain.files);
    return plain;
}

json_t *et_json_from_float(float value)
{
    ET_C_LOCALE_SCOPE();
    char text[ET_FLOAT_TEXT_BYTES];
    et_float_text(value, text);
    if (!isfinite(value))
        return json_string(text);
    const double shortest = strtod(text, NULL); /* a reader may round twice, through a double */
    return json_real((float)shortest == value ? shortest : (double)value);
}

json_t *et_json_from_floats(const float *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        array = et_json_append(array, et_json_from_float(values[i]));
    return array;
}

static json_t *rows_json(const float *values, int rows, int columns)
{
    json_t *array = json_array();
    for (int row = 0; row < rows; row++)
        array = et_json_append(array, et_json_from_floats(values + (ptrdiff_t)row * columns, columns));
    return array;
}

/* Its rows; or, for texels in a grid of a given width, lines of them. */
static json_t *table_json(const et_table *table, int columns)
{
    if (!table->grid_width)
        return rows_json(table->values, table->rows, columns);
    json_t *lines = json_array();
    for (int first = 0; first < table->rows; first += table->grid_width)
        lines = et_json_append(
            lines, rows_json(table->values + (ptrdiff_t)first * columns, table->grid_width, columns));
    return lines;
}

static json_t *value_json(const et_settings *settings, et_setting setting, const char *key)
{
    et_setting_value value;
    et_setting_read(settings, setting, &value);
    const et_setting_type type = setting.info->type;
    if (type == ET_SETTING_BOOL)
        return json_boolean(value.flag);
    if (type == ET_SETTING_INT)
        return json_integer(value.integer);
    if (type == ET_SETTING_FLOAT)
        return et_json_from_float(value.numbers[0]);
    if (type == ET_SETTING_VECTOR || type == ET_SETTING_COLOR)
        return et_json_from_floats(value.numbers, type == ET_SETTING_VECTOR ? 3 : 4);
    if (type == ET_SETTING_TABLE && value.table.rows)
        return table_json(&value.table, setting.info->columns);
    char *text;
    json_t *string = et_settings_get(settings, key, &text, NULL) == ET_OK ? et_json_text(text) : NULL;
    free(text);
    return string;
}

json_t *et_settings_json(const et_settings *settings, const et_settings *defaults)
{
    json_t *object = json_object();
    ET_EACH_SETTING_IN (settings, setting) {
        if (setting.info->scope == ET_SCOPE_FILES ||
            (defaults && et_settings_agree(settings, defaults, setting)))
            continue;
        char key[ET_MAX_TEXT_BYTES];
        et_setting_key_in(settings, setting, key);
        object = et_json_with(object, key, value_json(settings, setting, key));
    }
    return object;
}
