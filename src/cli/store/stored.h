/* What goldens and fixtures both store: buffers, and a JSON record of the settings that made them. */
#ifndef ET_CLI_STORE_STORED_H
#define ET_CLI_STORE_STORED_H

#include <etalon/model.h>

#include <jansson.h>

/* The settings without the layouts of the user's files, which do not describe the files that we store. */
et_settings et_settings_for_storing(const et_settings *settings);

/* An object from keys to values, as a job takes them. Without `defaults` it has every key; with them, only
 * the keys that differ. NULL if memory ran out. */
json_t *et_settings_json(const et_settings *settings, const et_settings *defaults);

/* A real that is read back as the same float; "inf", "-inf" or "nan" as a string. */
json_t *et_json_from_float(float value);
json_t *et_json_from_floats(const float *values, int count);

#endif
