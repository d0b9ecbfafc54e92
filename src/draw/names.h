/* The names by which a host knows the parts of a shader. include/etalon/draw.h gives the rules. */
#ifndef ET_DRAW_NAMES_H
#define ET_DRAW_NAMES_H

#include "draw/link.h"

#include <etalon/etalon.h>

#include <string.h>

/* What follows the prefix. NULL if the text is NULL or starts otherwise, or if the prefix is empty, as a name
 * that a module lacks is. */
static inline const char *et_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return text && length && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* The element of the uniform from which the name sets it; -1 if it names something else. */
int et_uniform_element(const et_shader_variable *uniform, const char *name);
/* The first uniform after `previous`, which may be NULL, that the name sets; else NULL. */
const et_shader_variable *et_next_uniform(const et_shader *shader, const char *name,
                                          const et_shader_variable *previous);
bool et_names_block(const char *name, const et_shader_variable *member);
bool et_names_resource(const char *name, const et_shader_resource *resource);
/* Of an input or an output. */
bool et_names_varying(const char *name, const et_shader_variable *variable);

/* A name that means this one alone, even in a module without names. */
void et_uniform_label(const et_shader *shader, const et_shader_variable *uniform,
                      char label[ET_MAX_TEXT_BYTES]);
void et_resource_label(const et_shader_resource *resource, char label[ET_MAX_TEXT_BYTES]);

typedef enum et_draw_part {
    ET_PART_UNIFORM,
    ET_PART_BLOCK,
    ET_PART_RESOURCE,
    ET_PART_ATTRIBUTE,
    ET_PART_OUTPUT
} et_draw_part;

/* Fails if no stage of the reflected draw has such a part, and then suggests the nearest name. */
et_status et_draw_find(const et_linked_draw *linked, et_draw_part part, const char *name, et_error *error);

/* Reports what the draw names and its shaders lack. That is no error, since a macro or an optimiser may have
 * removed it, and one that is misspelt and needed is then found to be unset. */
void et_draw_report_strays(const et_linked_draw *linked, et_idle_function *report, void *user);

#endif
