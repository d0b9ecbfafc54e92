/* Splits a module into instructions, and reads its global part: names, decorations, types and constants. */
#define SPV_ENABLE_UTILITY_CODE
#define SpvHasResultAndType et_spirv_has_result_and_type /* the library defines no name but its own */
#include "shader/module.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/scalar.h"
#include "base/text.h"
#include "image/texel.h"
#include "shader/graph.h"

#include <math.h>
#include <stdlib.h>

extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum {
    HEADER_WORDS = 5
};

static const spirv_decorations UNDECORATED = {"", -1, -1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0};

typedef struct reader {
    const et_shader_request *request;
    et_shader *shader;
    et_module *module;
    et_workspace *work;
} reader;

uint32_t et_spirv_operand(et_workspace *workspace, const spirv_instruction *instruction, uint32_t index)
{
    spirv_require(workspace, index < instruction->count, "an instruction lacks an operand");
    return instruction->operands[index];
}

const char *et_spirv_string(et_workspace *workspace, const spirv_instruction *instruction, uint32_t index)
{
    spirv_require(workspace,
                  index < instruction->count && memchr(instruction->operands + index, 0,
                                                       (instruction->count - index) * sizeof(uint32_t)),
                  "a string does not end");
    return (const char *)(instruction->operands + index);
}

spirv_definition *et_spirv_find(et_workspace *workspace, const et_module *module, spirv_id id)
{
    spirv_require(workspace, id < module->id_bound && module->ids[id].instruction, "an id is never defined");
    return &module->ids[id];
}

const spirv_type *et_spirv_find_type(et_workspace *workspace, const et_module *module, spirv_id id)
{
    const spirv_type *type = et_spirv_find(workspace, module, id)->type;
    spirv_require(workspace, type != NULL, "an id is used as a type, and is none");
    return type;
}

uint32_t et_spirv_constant(et_workspace *workspace, const et_module *module, spirv_id id)
{
    const spirv_definition *definition = et_spirv_find(workspace, module, id);
    if (!definition->is_constant)
        et_refuse(workspace, ET_ERROR_UNSUPPORTED, "a size or an index must be a plain constant here");
    return definition->value;
}

void et_spirv_follow_line(et_workspace *workspace, const et_module *module,
                          const spirv_instruction *instruction)
{
    if (instruction->opcode != SpvOpLine)
        return;
    const spirv_definition *file =
        et_spirv_find(workspace, module, et_spirv_operand(workspace, instruction, 0));
    const char *name = et_spirv_string(workspace, file->instruction, 0);
    workspace->line = (et_source_line){name[0] ? name : workspace->line.file,
                                       (int)(et_spirv_operand(workspace, instruction, 1) & INT32_MAX)};
}

/* From here on, an OpSpecConstantOp is the operation that it names, outside any function. */
static void unwrap_operation(reader *in, spirv_instruction *instruction)
{
    bool has_result, has_type;
    instruction->opcode = (SpvOp)(et_spirv_operand(in->work, instruction, 0) & SpvOpCodeMask);
    instruction->operands++;
    instruction->count--;
    SpvHasResultAndType(instruction->opcode, &has_result, &has_type);
    spirv_require(in->work, has_type, "a specialisation constant's operation has no result");
}

/* §2.3, "Physical Layout of a SPIR-V Module and Instruction". */
static void split_instructions(reader *in)
{
    et_module *module = in->module;
    const size_t count = in->request->word_count;
    if (count > ET_MAX_SHADER_WORDS)
        et_refuse(in->work, ET_ERROR_LIMIT, "the module has more than %d words", ET_MAX_SHADER_WORDS);
    spirv_require(in->work, count > HEADER_WORDS, "it ends in its header");
    uint32_t *words = memcpy(ET_TAKE(in->work, uint32_t, count), in->request->words, count * sizeof *words);
    if (words[0] == __builtin_bswap32(SpvMagicNumber))
        for (size_t i = 0; i < count; i++)
            words[i] = __builtin_bswap32(words[i]);
    spirv_require(in->work, words[0] == SpvMagicNumber, "it does not begin with the magic number");

    for (size_t at = HEADER_WORDS; at < count;) {
        const uint32_t length = words[at] >> SpvWordCountShift;
        const SpvOp opcode = (SpvOp)(words[at] & SpvOpCodeMask);
        bool has_result, has_type;
        SpvHasResultAndType(opcode, &has_result, &has_type);
        const uint32_t head = 1U + has_result + has_type;
        spirv_require(in->work, length >= head && length <= count - at, "an instruction is cut short");
        const spirv_id result = has_result ? words[at + head - 1] : 0;
        spirv_require(in->work,
                      !has_result || (result > 0 && result < words[3] && result < ET_MAX_SHADER_WORDS),
                      "an id is out of bounds");
        spirv_require(in->work, !has_type || words[at + 1] != 0, "a result has no type");
        spirv_instruction *instruction = ET_APPEND(in->work, module->instructions, module->instruction_count);
        *instruction = (spirv_instruction){opcode, has_type ? words[at + 1] : 0, result, words + at + head,
                                           length - head};
        if (opcode == SpvOpSpecConstantOp)
            unwrap_operation(in, instruction);
        module->id_bound = result < module->id_bound ? module->id_bound : result + 1;
        at += length;
    }
}

static void index_ids(reader *in)
{
    et_module *module = in->module;
    module->ids = ET_TAKE(in->work, spirv_definition, module->id_bound);
    module->global_count = module->instruction_count;
    spirv_function *function = NULL;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const spirv_instruction *instruction = &module->instructions[i];
        if (instruction->opcode == SpvOpFunction) {
            spirv_require(in->work, !function, "a function begins inside another");
            function = ET_TAKE(in->work, spirv_function, 1);
            function->first = i;
            module->global_count = i < module->global_count ? i : module->global_count;
        }
        if (instruction->result) {
            spirv_definition *definition = &module->ids[instruction->result];
            spirv_require(in->work, !definition->instruction, "an id is defined twice");
            *definition = (spirv_definition){.instruction = instruction,
                                             .function = function,
                                             .local = function ? function->id_count++ : 0,
                                             .block = -1,
                                             .decorations = UNDECORATED};
        }
        if (instruction->opcode == SpvOpFunctionEnd && function) {
            function->end = i;
            function = NULL;
        }
    }
    spirv_require(in->work, !function, "a function does not end");
}

/* The decoration is operand `at`, and its number comes next. */
static void decorate(reader *in, spirv_decorations *target, const spirv_instruction *instruction, uint32_t at)
{
    const uint32_t decoration = et_spirv_operand(in->work, instruction, at);
    const int number = at + 1 < instruction->count ? (int)(instruction->operands[at + 1] & 0xffffff) : -1;
    const struct {
        uint32_t decoration;
        int *field;
    } numbers[] = {{SpvDecorationLocation, &target->location},
                   {SpvDecorationComponent, &target->component},
                   {SpvDecorationBuiltIn, &target->builtin},
                   {SpvDecorationDescriptorSet, &target->set},
                   {SpvDecorationBinding, &target->binding},
                   {SpvDecorationSpecId, &target->spec_id},
                   {SpvDecorationOffset, &target->offset},
                   {SpvDecorationArrayStride, &target->array_stride},
                   {SpvDecorationMatrixStride, &target->matrix_stride}};
    for (size_t i = 0; i < ET_COUNT_OF(numbers); i++)
        if (numbers[i].decoration == decoration)
            *numbers[i].field = number;
    target->is_relaxed |= decoration == SpvDecorationRelaxedPrecision;
    target->is_flat |= decoration == SpvDecorationFlat;
    target->is_screen_linear |= decoration == SpvDecorationNoPerspective;
    target->is_row_major |= decoration == SpvDecorationRowMajor;
    target->is_block |= decoration == SpvDecorationBlock || decoration == SpvDecorationBufferBlock;
    if (decoration == SpvDecorationIndex && number > 0)
        et_refuse(in->work, ET_ERROR_UNSUPPORTED, "dual-source blending is not supported");
}

/* Names and decorations may refer to ids that an optimiser has removed. */
static void annotate(reader *in, const spirv_instruction *instruction, bool members)
{
    const SpvOp opcode = instruction->opcode;
    if (members ? opcode != SpvOpMemberName && opcode != SpvOpMemberDecorate
                : opcode != SpvOpName && opcode != SpvOpDecorate)
        return;
    const spirv_id id = et_spirv_operand(in->work, instruction, 0);
    if (id >= in->module->id_bound || !in->module->ids[id].instruction)
        return;
    spirv_decorations *target = &in->module->ids[id].decorations;
    if (members) {
        const spirv_type *type = et_spirv_find_type(in->work, in->module, id);
        const uint32_t member = et_spirv_operand(in->work, instruction, 1);
        spirv_require(in->work, type->members && member < type->length, "a struct lacks a decorated member");
        target = &type->members[member].decorations;
    }
    if (opcode == SpvOpName || opcode == SpvOpMemberName)
        target->name = et_spirv_string(in->work, instruction, 1U + members);
    else
        decorate(in, target, instruction, 1U + members);
}

static void add_scalars(reader *in, spirv_type *type, const spirv_type *part, uint32_t count)
{
    const uint64_t scalars = type->scalars + (uint64_t)part->scalars * count;
    type->depth = et_max(type->depth, part->depth + 1);
    type->unsupported = type->unsupported ? type->unsupported : part->unsupported;
    if (scalars > ET_MAX_SHADER_SCALARS || count > ET_MAX_SHADER_SCALARS)
        et_refuse(in->work, ET_ERROR_LIMIT, "an array or a struct holds more than %d scalars",
                  ET_MAX_SHADER_SCALARS);
    if (type->depth > ET_MAX_SHADER_NESTING)
        et_refuse(in->work, ET_ERROR_LIMIT, "types are nested more than %d deep", ET_MAX_SHADER_NESTING);
    type->scalars = (uint32_t)scalars;
}

static void read_number_type(reader *in, const spirv_instruction *instruction, spirv_type *type)
{
    const uint32_t width = et_spirv_operand(in->work, instruction, 0);
    const bool is_float = instruction->opcode == SpvOpTypeFloat;
    type->scalars = 1;
    type->scalar = is_float                                     ? ET_SCALAR_FLOAT
                   : et_spirv_operand(in->work, instruction, 1) ? ET_SCALAR_INT
                                                                : ET_SCALAR_UINT;
    type->is_half = is_float && width == 16;
    if (width != 32 && !type->is_half)
        type->unsupported = et_take_text(in->work, "a %u-bit %s", width, is_float ? "float" : "integer");
}

static void read_image_type(reader *in, const spirv_instruction *instruction, spirv_type *type)
{
    static const char *const others[] = {[SpvDim1D] = "a 1D image",
                                         [SpvDim3D] = "a 3D image",
                                         [SpvDimCube] = "a cube map",
                                         [SpvDimRect] = "a rectangle texture",
                                         [SpvDimBuffer] = "a texel buffer"};
    const uint32_t dimension = et_spirv_operand(in->work, instruction, 1);
    type->scalars = 1;
    type->element = et_spirv_find_type(in->work, in->module, instruction->operands[0]);
    type->image_format = et_spirv_operand(in->work, instruction, 6);
    type->is_storage_image =
        et_spirv_operand(in->work, instruction, 5) == 2 && dimension != SpvDimSubpassData;
    type->length = dimension;
    type->unsupported = instruction->operands[3]          ? "an array texture"
                        : instruction->operands[4]        ? "a multisampled image"
                        : dimension < ET_COUNT_OF(others) ? others[dimension]
                                                          : NULL;
}

static void read_repeated_type(reader *in, const spirv_instruction *instruction, spirv_type *type)
{
    const uint32_t length = et_spirv_operand(in->work, instruction, 1);
    const spirv_type *element = et_spirv_find_type(in->work, in->module, instruction->operands[0]);
    spirv_require(in->work, element->scalars > 0 || element->unsupported, "an element is empty");
    type->element = element;
    type->length = type->kind == SpvOpTypeArray ? et_spirv_constant(in->work, in->module, length) : length;
    type->scalar = element->scalar;
    type->is_half = element->is_half;
    const bool is_scalar =
        element->kind == SpvOpTypeBool || element->kind == SpvOpTypeInt || element->kind == SpvOpTypeFloat;
    spirv_require(in->work,
                  type->kind == SpvOpTypeArray
                      ? type->length > 0 && element->kind != SpvOpTypePointer
                      : length >= 2 && length <= 4 &&
                            (type->kind == SpvOpTypeVector ? is_scalar : element->kind == SpvOpTypeVector),
                  "a vector, a matrix or an array has an impossible shape");
    add_scalars(in, type, element, type->length);
}

static void read_struct_type(reader *in, const spirv_instruction *instruction, spirv_type *type)
{
    type->length = instruction->count;
    type->members = ET_TAKE(in->work, spirv_member, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        const spirv_type *member = et_spirv_find_type(in->work, in->module, instruction->operands[i]);
        type->members[i] = (spirv_member){member, type->scalars, UNDECORATED};
        add_scalars(in, type, member, 1);
    }
}

/* A type that cannot be run is refused only if the shader uses it. */
static void read_type(reader *in, const spirv_instruction *instruction)
{
    spirv_definition *definition = &in->module->ids[instruction->result];
    spirv_type *type = ET_TAKE(in->work, spirv_type, 1);
    *type = (spirv_type){.kind = instruction->opcode, .decorations = &definition->decorations};
    switch (instruction->opcode) {
    case SpvOpTypeVoid:
    case SpvOpTypeFunction:
        break;
    case SpvOpTypeBool:
    case SpvOpTypeSampler:
        type->scalars = 1;
        type->scalar = ET_SCALAR_BOOL;
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        read_number_type(in, instruction, type);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
        read_repeated_type(in, instruction, type);
        break;
    case SpvOpTypeStruct:
        read_struct_type(in, instruction, type);
        break;
    case SpvOpTypeImage:
        read_image_type(in, instruction, type);
        break;
    case SpvOpTypeSampledImage:
        type->element = et_spirv_find_type(in->work, in->module, et_spirv_operand(in->work, instruction, 0));
        spirv_require(in->work, type->element->kind == SpvOpTypeImage, "a sampled image has no image");
        add_scalars(in, type, type->element, 2);
        break;
    case SpvOpTypePointer:
        type->element = et_spirv_find_type(in->work, in->module, et_spirv_operand(in->work, instruction, 1));
        type->scalars = SPIRV_POINTER_SCALARS;
        type->unsupported = type->element->kind == SpvOpTypePointer ? "a pointer to a pointer" : NULL;
        break;
    case SpvOpTypeRuntimeArray:
        type->unsupported = "a storage buffer's array of unknown length";
        break;
    default:
        type->unsupported = et_spirv_opcode_name(instruction->opcode);
    }
    definition->type = type;
}

static void specialise(reader *in, const spirv_type *type, spirv_definition *constant)
{
    for (int i = 0; i < in->request->specialisation_count; i++) {
        const et_specialisation *given = &in->request->specialisations[i];
        const char *number = et_take_text(in->work, "%d", constant->decorations.spec_id);
        if (strcmp(given->name, constant->decorations.name) != 0 && strcmp(given->name, number) != 0)
            continue;
        in->shader->has_specialisation[i] = true;
        const bool is_float = type->scalar == ET_SCALAR_FLOAT;
        if (!is_float &&
            !(given->value == floor(given->value) && given->value >= INT32_MIN && given->value <= UINT32_MAX))
            et_refuse(in->work, ET_ERROR_ARGUMENT, "the specialisation constant %.100s needs a whole number",
                      given->name);
        constant->value = is_float                         ? et_float_bits((float)given->value)
                          : type->scalar == ET_SCALAR_BOOL ? given->value != 0
                                                           : (uint32_t)(int64_t)given->value;
    }
}

/* Array lengths and workgroup sizes may be computed from specialisation constants. Other results are left to
 * the translator. */
static void fold_constant_operation(reader *in, const spirv_instruction *instruction,
                                    spirv_definition *constant)
{
    uint32_t operands[3] = {0};
    for (uint32_t i = 0; i < instruction->count; i++) {
        const spirv_id id = instruction->operands[i];
        if (i == ET_COUNT_OF(operands) || id >= in->module->id_bound || !in->module->ids[id].is_constant)
            return;
        operands[i] = in->module->ids[id].value;
    }
    constant->is_constant = et_fold_integer_instruction(instruction->opcode, operands, &constant->value);
}

static void read_constant(reader *in, const spirv_instruction *instruction)
{
    spirv_definition *constant = &in->module->ids[instruction->result];
    const spirv_type *type = et_spirv_find_type(in->work, in->module, instruction->type);
    const SpvOp opcode = instruction->opcode;
    if (type->scalars != 1 || type->unsupported)
        return;
    constant->is_constant = true;
    constant->value = opcode == SpvOpConstant || opcode == SpvOpSpecConstant
                          ? et_spirv_operand(in->work, instruction, 0)
                          : opcode == SpvOpConstantTrue || opcode == SpvOpSpecConstantTrue;
    if (type->is_half)
        constant->value = et_float_bits(et_half_to_float((uint16_t)constant->value));
    if (constant->decorations.spec_id >= 0)
        specialise(in, type, constant);
}

static void read_global(reader *in, const spirv_instruction *instruction)
{
    switch (instruction->opcode) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        read_constant(in, instruction);
        break;
    case SpvOpDecorationGroup:
    case SpvOpTypeForwardPointer:
        et_refuse(in->work, ET_ERROR_UNSUPPORTED, "%s is not supported",
                  et_spirv_opcode_name(instruction->opcode));
    default: {
        const char *name = et_spirv_opcode_name(instruction->opcode);
        if (instruction->result && name && strncmp(name, "OpType", strlen("OpType")) == 0)
            read_type(in, instruction);
        else if (instruction->type)
            fold_constant_operation(in, instruction, &in->module->ids[instruction->result]);
    }
    }
}

static void choose_entry_point(reader *in)
{
    static const uint32_t models[] = {SpvExecutionModelVertex, SpvExecutionModelFragment,
                                      SpvExecutionModelGLCompute};
    const char *wanted = in->request->entry_point, *stage = et_stage_name(in->request->stage), *found = NULL;
    for (uint32_t i = 0; i < in->module->global_count; i++) {
        const spirv_instruction *entry = &in->module->instructions[i];
        if (entry->opcode != SpvOpEntryPoint ||
            et_spirv_operand(in->work, entry, 0) != models[in->request->stage])
            continue;
        const char *name = et_spirv_string(in->work, entry, 2);
        if (wanted && strcmp(name, wanted) != 0)
            continue;
        if (found)
            et_refuse(in->work, ET_ERROR_ARGUMENT,
                      "%.100s and %.100s are both %s shaders: name the entry point", found, name, stage);
        found = name;
        in->module->entry_point = entry->operands[1];
    }
    if (!found)
        et_refuse(in->work, ET_ERROR_ARGUMENT, "the module has no %s shader%s%.100s", stage,
                  wanted ? " named " : "", wanted ? wanted : "");
}

/* A constant that is decorated as the workgroup's size takes precedence. */
static void read_execution_mode(reader *in, const spirv_instruction *instruction)
{
    et_shader *shader = in->shader;
    const bool is_size = instruction->result && instruction->count == 3 &&
                         in->module->ids[instruction->result].decorations.builtin == SpvBuiltInWorkgroupSize;
    const bool is_mode =
        (instruction->opcode == SpvOpExecutionMode || instruction->opcode == SpvOpExecutionModeId) &&
        et_spirv_operand(in->work, instruction, 0) == in->module->entry_point;
    const uint32_t mode = is_mode ? et_spirv_operand(in->work, instruction, 1) : SpvExecutionModeMax;
    shader->has_integer_centres |= mode == SpvExecutionModePixelCenterInteger;
    if (!is_size && mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId)
        return;
    uint64_t invocations = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t operand = et_spirv_operand(in->work, instruction, is_size ? axis : 2 + axis);
        const uint32_t size =
            mode == SpvExecutionModeLocalSize ? operand : et_spirv_constant(in->work, in->module, operand);
        invocations *= size;
        if (invocations == 0 || invocations > ET_MAX_WORKGROUP)
            et_refuse(in->work, ET_ERROR_LIMIT, "a workgroup must have from 1 to %d invocations",
                      ET_MAX_WORKGROUP);
        shader->workgroup[axis] = (int)size;
    }
}

static void read_module(void *state)
{
    reader *in = state;
    et_module *module = in->module;
    in->shader->name = in->work->line.file = et_take_text(in->work, "%s", in->request->name);
    in->shader->has_specialisation = ET_TAKE(in->work, bool, in->request->specialisation_count);
    split_instructions(in);
    index_ids(in);
    choose_entry_point(in);
    for (uint32_t i = 0; i < module->global_count; i++)
        annotate(in, &module->instructions[i], false);
    for (uint32_t i = 0; i < module->global_count; i++)
        read_global(in, &module->instructions[i]);
    for (uint32_t i = 0; i < module->global_count; i++) {
        annotate(in, &module->instructions[i], true);
        read_execution_mode(in, &module->instructions[i]);
    }
    for (uint32_t i = module->global_count; i < module->instruction_count; i++)
        if (module->instructions[i].opcode == SpvOpFunction)
            et_spirv_order_blocks(module, module->ids[module->instructions[i].result].function);
    et_spirv_reflect(module, in->shader);
}

et_status et_shader_create(const et_shader_request *request, et_shader **shader, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    struct whole {
        et_shader shader; /* first, since the caller holds its address */
        et_module module;
    } *made = calloc(1, sizeof *made);
    *shader = NULL;
    if (!made)
        return ET_OUT_OF_MEMORY(error);
    made->shader = (et_shader){.stage = request->stage, .workgroup = {1, 1, 1}, .module = &made->module};
    made->module.memory.line.file = request->name;
    reader in = {request, &made->shader, &made->module, &made->module.memory};
    const et_status status = et_workspace_run(in.work, read_module, &in, error);
    if (status == ET_OK)
        *shader = &made->shader;
    else
        et_shader_destroy(&made->shader);
    return status;
}

void et_shader_destroy(et_shader *shader)
{
    if (shader)
        et_workspace_release(&shader->module->memory);
    free(shader);
}
