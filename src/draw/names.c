#include "draw/names.h"

#include "base/fail.h"
#include "base/text.h"

#include <spirv/unified1/spirv.h>

#include <stdio.h>
#include <stdlib.h>

/* As et_after, these give what follows the part that they match, and pass on a NULL. */

static const char *after_number(const char *text, int *number)
{
    const size_t digits = text ? strspn(text, "0123456789") : 0;
    if (digits == 0 || digits > 9)
        return NULL;
    *number = (int)strtol(text, NULL, 10);
    return text + digits;
}

/* A module for OpenGL has bindings and no sets. */
static const char *after_binding(const char *text, int set, int binding)
{
    int given_set = -1, given_binding = -1;
    text = after_number(et_after(after_number(text, &given_set), "."), &given_binding);
    return text && given_set == (set < 0 ? 0 : set) && given_binding == binding ? text : NULL;
}

static const char *after_block_address(const char *text, const et_shader_variable *member)
{
    return member->is_push_constant ? et_after(text, "push")
                                    : after_binding(text, member->set, member->binding);
}

static bool is_end(const char *text)
{
    return text && !*text;
}

/* 0 for no text, and n for "[n]"; else -1. */
static int element_in(const char *text)
{
    int element = 0;
    return is_end(text) || is_end(et_after(after_number(et_after(text, "["), &element), "]")) ? element : -1;
}

int et_uniform_element(const et_shader_variable *uniform, const char *name)
{
    int offset = 0;
    const int further = element_in(after_number(et_after(after_block_address(name, uniform), "+"), &offset));
    if (further >= 0) {
        const int within = offset - uniform->offset, stride = uniform->array_stride;
        const int element = within == 0                                        ? 0
                            : within > 0 && stride > 0 && within % stride == 0 ? within / stride
                                                                               : uniform->length;
        return element + further < uniform->length ? element + further : -1;
    }
    const char *const forms[] = {name, et_after(et_after(name, uniform->instance), "."),
                                 et_after(et_after(name, uniform->block), ".")};
    for (size_t i = 0; i < ET_COUNT_OF(forms); i++) {
        const int element = element_in(et_after(forms[i], uniform->name));
        if (element >= 0 && element < uniform->length)
            return element;
    }
    return -1;
}

/* Where the uniforms that are called by the first `length` bytes of a text begin in `sorted_uniforms`. */
static int first_called(const et_shader *shader, const char *text, size_t length)
{
    int low = 0;
    for (int high = shader->uniforms.count; low < high;) {
        const int middle = (low + high) / 2;
        if (strncmp(shader->sorted_uniforms[middle]->name, text, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_called(const et_shader *shader, int place, const char *text, size_t length)
{
    return place < shader->uniforms.count &&
           strncmp(shader->sorted_uniforms[place]->name, text, length) == 0 &&
           !shader->sorted_uniforms[place]->name[length];
}

/* An address may lie anywhere inside an array, so it is tried on each uniform that starts no later. */
static const et_shader_variable *next_at_address(const et_shader *shader, const char *name,
                                                 const et_shader_variable *from)
{
    int offset = 0;
    const char *plus = strchr(name, '+');
    if (!plus || !after_number(plus + 1, &offset))
        return NULL;
    for (; from < shader->uniforms.items + shader->uniforms.count; from++)
        if (from->offset <= offset && (from->offset == offset || from->length > 1) &&
            et_uniform_element(from, name) >= 0)
            return from;
    return NULL;
}

/* A uniform's own name starts at the name's start or after a dot, and ends at its end or at its last index.
 */
const et_shader_variable *et_next_uniform(const et_shader *shader, const char *name,
                                          const et_shader_variable *previous)
{
    const et_shader_variable *from = previous ? previous + 1 : shader->uniforms.items,
                             *next = next_at_address(shader, name, from);
    for (const char *own = name; own; own = et_after(strchr(own, '.'), ".")) {
        const char *const ends[] = {own + strlen(own), strrchr(own, '[')};
        for (size_t i = 0; i < ET_COUNT_OF(ends) && ends[i]; i++) {
            const size_t length = (size_t)(ends[i] - own);
            for (int place = first_called(shader, own, length); is_called(shader, place, own, length);
                 place++) {
                const et_shader_variable *uniform = shader->sorted_uniforms[place];
                if (uniform >= from && (!next || uniform < next) && et_uniform_element(uniform, name) >= 0)
                    next = uniform;
            }
        }
    }
    return next;
}

bool et_names_block(const char *name, const et_shader_variable *member)
{
    return is_end(et_after(name, member->block)) || is_end(et_after(name, member->instance)) ||
           is_end(after_block_address(name, member));
}

bool et_names_resource(const char *name, const et_shader_resource *resource)
{
    return is_end(et_after(name, resource->name)) ||
           element_in(after_binding(name, resource->set, resource->binding)) == resource->element;
}

/* glslang names a parameter of HLSL "input.uv", and a result "@entryPointOutput.color". */
bool et_names_varying(const char *name, const et_shader_variable *variable)
{
    int location = -1;
    const char *dot = strrchr(variable->name, '.');
    if (variable->builtin == SpvBuiltInVertexId || variable->builtin == SpvBuiltInVertexIndex)
        return strcmp(name, "gl_VertexID") == 0;
    return variable->builtin < 0 &&
           (is_end(et_after(name, variable->name)) || (dot && is_end(et_after(name, dot + 1))) ||
            (is_end(after_number(name, &location)) && location == variable->location));
}

/* Reflection numbers the members that have no name. */
static bool is_named(const char *name)
{
    return *name && !strchr("0123456789[", *name) && strlen(name) < ET_MAX_TEXT_BYTES / 2;
}

void et_uniform_label(const et_shader *shader, const et_shader_variable *uniform,
                      char label[ET_MAX_TEXT_BYTES])
{
    const bool has_address = et_is_in_block(uniform) && (uniform->is_push_constant || uniform->binding >= 0);
    const size_t length = strlen(uniform->name);
    const bool is_shared =
        is_called(shader, first_called(shader, uniform->name, length) + 1, uniform->name, length);
    if (!has_address || (is_named(uniform->name) && !is_shared))
        (void)snprintf(label, ET_MAX_TEXT_BYTES, "%s", uniform->name);
    else if (uniform->is_push_constant)
        (void)snprintf(label, ET_MAX_TEXT_BYTES, "push+%d", uniform->offset);
    else
        (void)snprintf(label, ET_MAX_TEXT_BYTES, "%d.%d+%d", uniform->set < 0 ? 0 : uniform->set,
                       uniform->binding, uniform->offset);
}

void et_resource_label(const et_shader_resource *resource, char label[ET_MAX_TEXT_BYTES])
{
    const int set = resource->set < 0 ? 0 : resource->set;
    if (is_named(resource->name) || resource->binding < 0)
        (void)snprintf(label, ET_MAX_TEXT_BYTES, "%s", resource->name);
    else if (resource->element)
        (void)snprintf(label, ET_MAX_TEXT_BYTES, "%d.%d[%d]", set, resource->binding, resource->element);
    else
        (void)snprintf(label, ET_MAX_TEXT_BYTES, "%d.%d", set, resource->binding);
}

/* Whether the shader's part number `index` has the name. `*known` is what it is called, or NULL past the
 * last. */
static bool part_matches(const et_shader *shader, et_draw_part part, int index, const char *name,
                         const char **known)
{
    const et_shader_variables *list = part == ET_PART_ATTRIBUTE ? &shader->inputs
                                      : part == ET_PART_OUTPUT  ? &shader->outputs
                                                                : &shader->uniforms;
    *known = NULL;
    if (index >= (part == ET_PART_RESOURCE ? shader->resource_count : list->count))
        return false;
    if (part == ET_PART_RESOURCE) {
        *known = shader->resources[index].name;
        return et_names_resource(name, &shader->resources[index]);
    }
    const et_shader_variable *variable = &list->items[index];
    *known = part == ET_PART_BLOCK ? variable->block : variable->builtin < 0 ? variable->name : "";
    return part == ET_PART_BLOCK     ? et_names_block(name, variable)
           : part == ET_PART_UNIFORM ? et_uniform_element(variable, name) >= 0
                                     : et_names_varying(name, variable);
}

/* With `nearest` it also looks for the name that is most like the one given. */
static bool has_part(const et_linked_draw *linked, et_draw_part part, const char *name, const char **nearest)
{
    const int most_compared = 1024;
    for (et_shader_stage stage = 0; stage <= ET_SHADER_COMPUTE; stage++) {
        const et_shader *shader = linked->stages[stage].shader;
        if (!shader || (part == ET_PART_ATTRIBUTE && stage != ET_SHADER_VERTEX) ||
            (part == ET_PART_OUTPUT && stage != ET_SHADER_FRAGMENT))
            continue;
        if (part == ET_PART_UNIFORM && et_next_uniform(shader, name, NULL))
            return true;
        const char *known = part == ET_PART_UNIFORM && !nearest ? NULL : "";
        for (int i = 0; known; i++) {
            if (part_matches(shader, part, i, name, &known))
                return true;
            if (nearest && known && is_named(known) && i < most_compared)
                *nearest = et_nearer_name(name, *nearest, known);
        }
    }
    return false;
}

et_status et_draw_find(const et_linked_draw *linked, et_draw_part part, const char *name, et_error *error)
{
    static const char *const kinds[] = {"uniform", "uniform block", "texture, image or sampler",
                                        "vertex input", "output"};
    const char *nearest = NULL;
    if (has_part(linked, part, name, NULL))
        return ET_OK;
    if (error)
        (void)has_part(linked, part, name, &nearest);
    return ET_FAIL(error, ET_ERROR_ARGUMENT, "the shader has no %s '%.200s'%s%s%s", kinds[part], name,
                   nearest ? "; the nearest is '" : "", nearest ? nearest : "", nearest ? "'" : "");
}

void et_draw_report_strays(const et_linked_draw *linked, et_idle_function *report, void *user)
{
    const et_shader_draw *draw = linked->draw;
    const int counts[] = {draw->uniform_count, draw->block_count, draw->texture_count, draw->attribute_count};
    int reports_left = 64;
    for (et_draw_part part = 0; part < ET_COUNT_OF(counts); part++)
        for (int i = 0; i < counts[part] && reports_left; i++) {
            const char *name = part == ET_PART_UNIFORM    ? draw->uniforms[i].name
                               : part == ET_PART_BLOCK    ? draw->blocks[i].name
                               : part == ET_PART_RESOURCE ? draw->textures[i].name
                                                          : draw->attributes[i].name;
            et_error stray;
            if (et_draw_find(linked, part, name, &stray) == ET_OK)
                continue;
            et_error_prefix(&stray, "draw %s", et_draw_name(draw));
            report(user, "draws", stray.message);
            reports_left--;
        }
}
