/* Lists a module's uniforms, inputs, outputs and resources, with the names that a host knows them by. */
#include "shader/module.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RESOURCES = 1024
};

/* A part of a global variable, on the way down its type. */
typedef struct part {
    const spirv_type *type;
    et_shader_variable variable; /* what is known of it so far */
    int element;
} part;

typedef struct lister {
    et_workspace *work;
    et_shader *shader;
    et_shader_variables *list; /* NULL if the variable holds resources */
    int location;              /* the next one, or -1 */
} lister;

static bool is_numeric(const spirv_type *type)
{
    return type->kind == SpvOpTypeBool || type->kind == SpvOpTypeInt || type->kind == SpvOpTypeFloat ||
           type->kind == SpvOpTypeVector || type->kind == SpvOpTypeMatrix;
}

bool et_spirv_holds_resources(const spirv_type *type)
{
    while (type->kind == SpvOpTypeArray)
        type = type->element;
    return type->kind == SpvOpTypeImage || type->kind == SpvOpTypeSampler ||
           type->kind == SpvOpTypeSampledImage;
}

static void inherit(lister *out, et_shader_variable *variable, const spirv_decorations *decorations)
{
    out->location = decorations->location >= 0 ? decorations->location : out->location;
    variable->component = decorations->component >= 0 ? decorations->component : variable->component;
    variable->builtin = decorations->builtin >= 0 ? decorations->builtin : variable->builtin;
    variable->offset =
        decorations->offset >= 0 ? (variable->offset + decorations->offset) & 0xffffff : variable->offset;
    variable->matrix_stride = decorations->matrix_stride;
    variable->is_row_major = decorations->is_row_major;
    variable->is_flat |= decorations->is_flat;
    variable->is_screen_linear |= decorations->is_screen_linear;
}

/* What a host calls a member that has no name. */
static const char *address_of(lister *out, const et_shader_variable *member)
{
    if (member->is_push_constant)
        return et_take_text(out->work, "push+%d", member->offset);
    return member->binding < 0 ? member->name
                               : et_take_text(out->work, "%d.%d+%d", member->set < 0 ? 0 : member->set,
                                              member->binding, member->offset);
}

static void list_numbers(lister *out, part at)
{
    const bool is_array = at.type->kind == SpvOpTypeArray;
    const spirv_type *type = is_array ? at.type->element : at.type;
    et_shader_variable *variable = ET_APPEND(out->work, out->list->items, out->list->count);
    *variable = at.variable;
    if (out->list == &out->shader->uniforms && isdigit((unsigned char)variable->name[0]))
        variable->name = address_of(out, variable);
    variable->type = type->scalar;
    variable->is_half = type->is_half;
    variable->columns = type->kind == SpvOpTypeMatrix ? (int)type->length : 1;
    variable->rows = (int)type->scalars / variable->columns;
    variable->length = is_array ? (int)at.type->length : 1;
    variable->array_stride = at.type->decorations->array_stride;
    variable->first = out->list->scalars;
    variable->location = out->location;
    out->location += out->location >= 0 ? variable->columns * variable->length : 0;
    out->list->scalars += (int)at.type->scalars;
    if (out->list->scalars > ET_MAX_SHADER_SCALARS)
        et_refuse(out->work, ET_ERROR_LIMIT, "the uniforms, inputs or outputs hold more than %d scalars",
                  ET_MAX_SHADER_SCALARS);
}

static void list_resource(lister *out, part at)
{
    const spirv_type *image = at.type->kind == SpvOpTypeSampledImage ? at.type->element : at.type;
    const et_resource_kind kind = at.type->kind == SpvOpTypeSampledImage ? ET_RESOURCE_TEXTURE
                                  : at.type->kind == SpvOpTypeSampler    ? ET_RESOURCE_SAMPLER
                                  : image->is_storage_image              ? ET_RESOURCE_STORAGE_IMAGE
                                                                         : ET_RESOURCE_IMAGE;
    if (out->shader->resource_count == MAX_RESOURCES)
        et_refuse(out->work, ET_ERROR_LIMIT, "the shader has more than %d textures and samplers",
                  MAX_RESOURCES);
    *ET_APPEND(out->work, out->shader->resources, out->shader->resource_count) =
        (et_shader_resource){at.variable.name,
                             kind,
                             image->element ? image->element->scalar : ET_SCALAR_FLOAT,
                             at.variable.set,
                             at.variable.binding,
                             at.element,
                             image->image_format};
}

static void list_part(lister *out, part at)
{
    const spirv_type *type = at.type;
    et_spend(out->work, 64);
    if (out->list && is_numeric(type->kind == SpvOpTypeArray ? type->element : type)) {
        list_numbers(out, at);
        return;
    }
    if (type->kind != SpvOpTypeArray && type->kind != SpvOpTypeStruct) {
        if (out->list)
            et_refuse(out->work, ET_ERROR_UNSUPPORTED,
                      "%.100s is a sampler or a pointer inside a struct, which is not supported",
                      at.variable.name);
        list_resource(out, at);
        return;
    }
    for (uint32_t i = 0; i < type->length; i++) {
        part inner = at;
        if (type->kind == SpvOpTypeArray) {
            const uint32_t stride =
                type->decorations->array_stride > 0 ? (uint32_t)type->decorations->array_stride : 0;
            inner.type = type->element;
            inner.element = (at.element * (int)type->length + (int)i) % ET_MAX_SHADER_SCALARS;
            inner.variable.name = et_take_text(out->work, "%s[%u]", at.variable.name, i);
            inner.variable.offset = (int)(((uint32_t)at.variable.offset + i * stride) & 0xffffff);
        } else {
            const spirv_decorations *member = &type->members[i].decorations;
            const char *name = member->name[0] ? member->name : et_take_text(out->work, "%u", i);
            inner.type = type->members[i].type;
            inner.variable.name =
                et_take_text(out->work, "%s%s%s", at.variable.name, at.variable.name[0] ? "." : "", name);
            inherit(out, &inner.variable, member);
        }
        list_part(out, inner);
    }
}

/* Before version 1.4 an entry point lists only its inputs and outputs, and those are all that matter here. */
static bool is_in_interface(et_module *module, spirv_id variable)
{
    for (uint32_t i = 0; i < module->global_count; i++) {
        const spirv_instruction *entry = &module->instructions[i];
        et_spend(&module->memory, 1);
        if (entry->opcode != SpvOpEntryPoint ||
            et_spirv_operand(&module->memory, entry, 1) != module->entry_point)
            continue;
        const size_t name_words = strlen(et_spirv_string(&module->memory, entry, 2)) / sizeof(uint32_t) + 1;
        et_spend(&module->memory, entry->count);
        for (size_t operand = 2 + name_words; operand < entry->count; operand++)
            if (entry->operands[operand] == variable)
                return true;
        break;
    }
    return false;
}

static void list_variable(et_module *module, et_shader *shader, const spirv_instruction *instruction)
{
    spirv_definition *definition = &module->ids[instruction->result];
    const spirv_type *pointer = et_spirv_find_type(&module->memory, module, instruction->type);
    spirv_require(&module->memory, pointer->kind == SpvOpTypePointer, "a variable's type is no pointer");
    const spirv_type *type = pointer->element;
    const uint32_t storage = et_spirv_operand(&module->memory, instruction, 0);
    const bool is_uniform = storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
                            storage == SpvStorageClassPushConstant || storage == SpvStorageClassStorageBuffer;
    const bool is_varying = (storage == SpvStorageClassInput || storage == SpvStorageClassOutput) &&
                            is_in_interface(module, instruction->result);
    definition->first = -1;
    if (type->unsupported || pointer->unsupported || !(is_uniform || is_varying))
        return;

    assert(shader);
    lister out = {&module->memory, shader, NULL, -1};
    if (!is_uniform)
        out.list = storage == SpvStorageClassInput ? &shader->inputs : &shader->outputs;
    else if (!et_spirv_holds_resources(type))
        out.list = &shader->uniforms;
    definition->first = out.list ? out.list->scalars : shader->resource_count;
    const spirv_decorations *decorations = &definition->decorations;
    const bool is_block = type->decorations->is_block;
    part whole = {type,
                  {.name = is_block ? "" : decorations->name,
                   .block = is_block ? type->decorations->name : "",
                   .instance = is_block ? decorations->name : "",
                   .set = decorations->set,
                   .binding = decorations->binding,
                   .is_push_constant = storage == SpvStorageClassPushConstant,
                   .builtin = -1},
                  0};
    inherit(&out, &whole.variable, decorations);
    list_part(&out, whole);
}

static int by_name(const void *first, const void *second)
{
    const et_shader_variable *a = *(const et_shader_variable *const *)first,
                             *b = *(const et_shader_variable *const *)second;
    const int order = strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

static void sort_uniforms(et_workspace *work, et_shader *shader)
{
    shader->sorted_uniforms = ET_TAKE(work, const et_shader_variable *, shader->uniforms.count + 1);
    for (int i = 0; i < shader->uniforms.count; i++)
        shader->sorted_uniforms[i] = &shader->uniforms.items[i];
    qsort((void *)shader->sorted_uniforms, (size_t)shader->uniforms.count, sizeof(const et_shader_variable *),
          by_name);
}

void et_spirv_reflect(et_module *module, et_shader *shader)
{
    for (uint32_t i = 0; i < module->global_count; i++)
        if (module->instructions[i].opcode == SpvOpVariable)
            list_variable(module, shader, &module->instructions[i]);
    /* An empty list has an address too, from which its end is found. */
    et_shader_variables *lists[] = {&shader->uniforms, &shader->inputs, &shader->outputs};
    for (int i = 0; i < 3; i++)
        if (!lists[i]->items)
            lists[i]->items = ET_TAKE(&module->memory, et_shader_variable, 1);
    if (!shader->resources)
        shader->resources = ET_TAKE(&module->memory, et_shader_resource, 1);
    sort_uniforms(&module->memory, shader);
}

int et_scalar_at_location(const et_shader_variables *variables, int location, int component)
{
    for (const et_shader_variable *at = variables->items; at < variables->items + variables->count; at++) {
        const int column = location - at->location, row = component - at->component;
        if (at->builtin < 0 && at->location >= 0 && column >= 0 && column < at->columns * at->length &&
            row >= 0 && row < at->rows)
            return at->first + column * at->rows + row;
    }
    return -1;
}

const et_shader_variable *et_find_builtin(const et_shader_variables *variables, int builtin)
{
    for (int i = 0; i < variables->count; i++)
        if (variables->items[i].builtin == builtin)
            return &variables->items[i];
    return NULL;
}

const char *et_builtin_name(const et_shader_variable *variable)
{
    const char *name = variable->builtin < 0 ? NULL : et_spirv_builtin_name((uint32_t)variable->builtin);
    return name ? name : variable->name;
}
