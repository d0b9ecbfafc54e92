/* Translates a shader into a program: its global variables, the values of its ids, and one instruction. */
#include "shader/translator.h"

#include "base/fail.h"
#include "base/float_mode.h"

#include <stdlib.h>
#include <string.h>

void et_refuse_unsupported(translator *to, const char *what)
{
    et_refuse(to->work, ET_ERROR_UNSUPPORTED, "%s is not supported", what ? what : "an unknown instruction");
}

const spirv_type *et_scalar_type_at(const spirv_type *type, uint32_t scalar)
{
    while (type->kind == SpvOpTypeStruct || type->kind == SpvOpTypeArray || type->kind == SpvOpTypeMatrix ||
           type->kind == SpvOpTypeVector) {
        if (type->kind != SpvOpTypeStruct) {
            scalar %= type->element->scalars;
            type = type->element;
            continue;
        }
        uint32_t low = 0; /* the last member that begins at or before the scalar */
        for (uint32_t high = type->length; high - low > 1;)
            *(type->members[(low + high) / 2].first <= scalar ? &low : &high) = (low + high) / 2;
        scalar -= type->members[low].first;
        type = type->members[low].type;
    }
    return type;
}

static const spirv_type *supported_type(translator *to, spirv_id id)
{
    const spirv_type *type = et_spirv_find_type(to->work, to->module, id);
    if (type->unsupported)
        et_refuse_unsupported(to, type->unsupported);
    return type;
}

composite et_result(translator *to)
{
    const spirv_type *type = supported_type(to, to->instruction->type);
    et_spend(to->work, type->scalars);
    /* One more, so that an instruction whose type is wrongly empty can write its result. */
    return (composite){type, ET_TAKE(to->work, et_value, type->scalars + 1)};
}

/* A global is translated when it is first used, so that one which cannot be run does no harm until then. */
static composite global_value(translator *to, const spirv_definition *definition)
{
    const spirv_instruction *instruction = definition->instruction, *user = to->instruction;
    composite *value = &to->globals[instruction->result];
    if (value->type)
        return *value;
    spirv_require(to->work, instruction->type != 0, "an id is used as a value, and is none");
    if (instruction->opcode == SpvOpVariable) {
        const spirv_type *pointer = supported_type(to, instruction->type);
        et_refuse_unsupported(to, pointer->element && pointer->element->unsupported
                                      ? pointer->element->unsupported
                                      : "a variable of this storage class");
    }
    if (++to->global_depth > 4 * ET_MAX_SHADER_NESTING)
        et_refuse(to->work, ET_ERROR_LIMIT, "constants are nested more than %d deep",
                  4 * ET_MAX_SHADER_NESTING);
    const et_precision precision = to->graph.precision;
    et_translate_instruction(to, instruction);
    to->global_depth--;
    to->graph.precision = precision;
    to->instruction = user;
    /* Anything but a constant belongs to the region in which it was built, so it is built again for each use.
     */
    const composite made = *value;
    spirv_require(to->work, made.type != NULL, "an id is used as a value, and is none");
    for (uint32_t i = 0; i < made.type->scalars; i++)
        if (!et_is_constant(&to->graph, made.scalars[i]))
            value->type = NULL;
    return made;
}

composite et_value_of(translator *to, spirv_id id)
{
    const spirv_definition *definition = et_spirv_find(to->work, to->module, id);
    if (!definition->function)
        return global_value(to, definition);
    spirv_require(to->work, to->frame && definition->function == to->frame->function,
                  "an id belongs to another function");
    composite value = to->frame->values[definition->local];
    spirv_require(to->work, value.type != NULL, "an id is used before it is defined");
    if (definition->outlives_loop) {
        value.scalars = memcpy(ET_TAKE(to->work, et_value, value.type->scalars),
                               to->slots + to->frame->kept_slots[definition->local],
                               value.type->scalars * sizeof(et_value));
        for (uint32_t i = 0; i < value.type->scalars; i++)
            spirv_require(to->work, value.scalars[i] != 0, "an id is used where it is not defined");
    }
    return value;
}

uint32_t et_literal(translator *to, uint32_t index)
{
    return et_spirv_operand(to->work, to->instruction, index);
}

composite et_operand(translator *to, uint32_t index, uint32_t scalars)
{
    const composite value = et_value_of(to, et_literal(to, index));
    spirv_require(to->work, scalars ? value.type->scalars == scalars : value.type->scalars > 0,
                  "an operand has the wrong type");
    return value;
}

void et_components(translator *to, uint32_t first, uint32_t component, et_value values[4])
{
    for (uint32_t i = 0; i < 4; i++) {
        const composite operand =
            first + i < to->instruction->count ? et_operand(to, first + i, 0) : (composite){0};
        values[i] = operand.type ? operand.scalars[component % operand.type->scalars] : 0;
    }
}

static et_precision precision_of(translator *to, const spirv_instruction *instruction)
{
    if (!instruction->type)
        return ET_PRECISION_FULL;
    if (to->request->is_all_half || et_spirv_find_type(to->work, to->module, instruction->type)->is_half)
        return ET_PRECISION_HALF;
    return to->module->ids[instruction->result].decorations.is_relaxed ? ET_PRECISION_RELAXED
                                                                       : ET_PRECISION_FULL;
}

void et_define(translator *to, const spirv_instruction *instruction, composite value)
{
    const spirv_definition *definition = &to->module->ids[instruction->result];
    spirv_require(to->work, value.type->scalars == supported_type(to, instruction->type)->scalars,
                  "a result has the wrong type");
    to->graph.precision = definition->function ? precision_of(to, instruction) : ET_PRECISION_FULL;
    /* What an address or a whole array holds is narrowed when it is read. */
    const bool is_numbers = value.type->kind != SpvOpTypeArray && value.type->kind != SpvOpTypeStruct;
    for (uint32_t i = 0; i < value.type->scalars; i++) {
        spirv_require(to->work, value.scalars[i] != 0, "a result is not defined");
        value.scalars[i] = is_numbers ? et_narrow(&to->graph, value.scalars[i]) : value.scalars[i];
    }
    to->graph.precision = ET_PRECISION_FULL;
    if (!definition->function) {
        to->globals[instruction->result] = value;
        return;
    }
    to->frame->values[definition->local] = value;
    if (definition->outlives_loop)
        memcpy(to->slots + to->frame->kept_slots[definition->local], value.scalars,
               value.type->scalars * sizeof(et_value));
}

static bool translate_constant(translator *to, composite result)
{
    const spirv_instruction *instruction = to->instruction;
    const spirv_definition *definition = &to->module->ids[instruction->result];
    if (!definition->is_constant && instruction->opcode != SpvOpConstantNull &&
        instruction->opcode != SpvOpUndef)
        return false;
    for (uint32_t i = 0; i < result.type->scalars; i++) {
        const bool is_float = et_scalar_type_at(result.type, i)->kind == SpvOpTypeFloat;
        result.scalars[i] =
            instruction->opcode == SpvOpUndef
                ? et_graph_append(&to->graph, (et_node){.operation = ET_OP_UNDEFINED, .is_float = is_float})
                : et_bits(&to->graph, definition->value, is_float);
    }
    return true;
}

/* Returns false for a set whose instructions have no effect on the result. */
static bool translate_extended(translator *to)
{
    const char *set =
        et_spirv_string(to->work, et_spirv_find(to->work, to->module, et_literal(to, 0))->instruction, 0);
    if (strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0 || strstr(set, "DebugInfo"))
        return false;
    if (strcmp(set, "GLSL.std.450") != 0)
        et_refuse(to->work, ET_ERROR_UNSUPPORTED, "the instructions of %.100s are not supported", set);
    return true;
}

void et_translate_instruction(translator *to, const spirv_instruction *instruction)
{
    to->instruction = instruction;
    et_spend(to->work, 8);
    if (instruction->opcode == SpvOpExtInst && !translate_extended(to))
        return;
    to->graph.precision = precision_of(to, instruction);
    const composite result = instruction->type ? et_result(to) : (composite){0};
    if (instruction->type && translate_constant(to, result)) {
        et_define(to, instruction, result);
        return;
    }
    if (instruction->opcode == SpvOpExtInst)
        et_translate_glsl(to, result);
    else if (!et_translate_memory(to, result) && !et_translate_image(to, result) &&
             !(result.type && (et_translate_composite(to, result) || et_translate_arithmetic(to, result))))
        et_refuse_unsupported(to, et_spirv_opcode_name(instruction->opcode));
    if (instruction->type)
        et_define(to, instruction, result);
}

static void translate_shader(void *state)
{
    translator *to = state;
    const et_shader *shader = to->request->shader;
    et_graph_start(&to->graph, to->work, to->request->for_ranges);
    to->program->is_resource_used = ET_TAKE(to->work, bool, shader->resource_count);
    to->program->is_resource_written = ET_TAKE(to->work, bool, shader->resource_count);
    to->globals = ET_TAKE(to->work, composite, to->module->id_bound);
    to->slots = ET_TAKE(to->work, et_value, ET_MAX_SHADER_SCALARS);
    et_value *inputs = ET_TAKE(to->work, et_value, shader->inputs.scalars),
             *outputs = ET_TAKE(to->work, et_value, shader->outputs.scalars);
    uint32_t *output_slots = ET_TAKE(to->work, uint32_t, shader->outputs.scalars);
    et_graph_ends ends = {.inputs = inputs, .outputs = outputs};
    ends.alive = et_graph_append(&to->graph, (et_node){.operation = ET_OP_INPUT});

    for (uint32_t i = 0; i < to->module->global_count; i++) {
        const spirv_instruction *instruction = &to->module->instructions[i];
        if (instruction->opcode != SpvOpVariable)
            continue;
        const composite pointer = to->globals[instruction->result] = et_declare_variable(to, instruction);
        const uint32_t storage = instruction->operands[0],
                       first = (uint32_t)to->module->ids[instruction->result].first;
        const variable *declared = pointer.type ? et_pointee(to, pointer) : NULL;
        for (uint32_t scalar = 0; declared && scalar < declared->type->scalars; scalar++)
            if (storage == SpvStorageClassInput)
                inputs[first + scalar] = to->slots[declared->first + scalar];
            else if (storage == SpvStorageClassOutput)
                output_slots[first + scalar] = declared->first + scalar;
    }
    to->global_slot_count = to->slot_count;
    et_translate_entry_point(to, &ends);
    for (int i = 0; i < shader->outputs.scalars; i++) {
        const et_value value = to->slots[output_slots[i]];
        outputs[i] = to->graph.nodes[value].operation == ET_OP_UNDEFINED ? 0 : value;
    }
    for (int i = 0; i < ET_WINDOW_PADDING; i++)
        *ET_APPEND(to->work, to->program->tables, to->table_count) = 0;
    et_schedule(&to->graph, to->request, &ends, to->program);
}

et_status et_program_create(const et_program_request *request, et_program **program, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_FLUSH_DENORMALS);
    *program = calloc(1, sizeof **program);
    if (!*program)
        return ET_OUT_OF_MEMORY(error);
    translator to = {.work = &(*program)->memory,
                     .module = request->shader->module,
                     .request = request,
                     .program = *program};
    to.work->line.file = request->shader->name;
    const et_status status = et_workspace_run(to.work, translate_shader, &to, error);
    if (status != ET_OK) {
        et_program_destroy(*program);
        *program = NULL;
    }
    return status;
}

void et_program_destroy(et_program *program)
{
    if (program)
        et_workspace_release(&program->memory);
    free(program);
}
