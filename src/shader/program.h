/* A shader translated for one set of uniforms: straight-line code on scalars, which the machine runs on a
 * batch of invocations at a time. Calls are inlined, variables have become values, and a branch is a pair of
 * masks: all lanes go through both sides, and a choice keeps the side that each took. Only a loop jumps back.
 */
#ifndef ET_SHADER_PROGRAM_H
#define ET_SHADER_PROGRAM_H

#include "shader/shader.h"
#include "shader/workspace.h"

#include <etalon/image.h>

typedef enum et_operation {
#define OPERATION(NAME, ...) ET_OP_##NAME,
#include "shader/operations.def"
#undef OPERATION

    /* The operands of the others are given here, and then their immediate. */
    ET_OP_CONSTANT,    /* the bits */
    ET_OP_UNDEFINED,   /* a variable that nothing has written */
    ET_OP_COPY,        /* a value */
    ET_OP_SUM,         /* its terms' factors; an et_term for each, from the lowest bits */
    ET_OP_CHOICE,      /* ET_OP_SELECT or ET_OP_SELECT_INTEGER, by a condition that all lanes share */
    ET_OP_JOIN,        /* a mask, the value that came with it, and another pair */
    ET_OP_PICK,        /* an index, and the values to pick from */
    ET_OP_TABLE,       /* an index, and a length; where the table begins in the program's `tables` */
    ET_OP_DERIVATIVE,  /* a value, and the lanes that execute this; a set of ET_DERIVATIVE_ flags */
    ET_OP_LOOKUP,      /* four results, then ET_LOOKUP_OPERANDS; its number in the program's `lookups` */
    ET_OP_LOAD_SHARED, /* an address */
    /* These have no result. */
    ET_OP_STORE_SHARED, /* the lanes that execute this, an address, and a value */
    ET_OP_STORE_IMAGE,  /* the lanes that execute this, x, y, and four values; the resource */
    ET_OP_BARRIER,
    ET_OP_NOTE,   /* the lanes that execute this, and a variable's values; its number in the program's `notes`
                   */
    ET_OP_GUARD,  /* two masks; how many instructions to skip if no lane is in both */
    ET_OP_LOOP,   /* the steps that a turn counts for */
    ET_OP_REPEAT, /* two masks, and the loop's variables; how far to jump back if some lane is in both */

    /* These exist only until the code is laid out. */
    ET_OP_INPUT,   /* its number among the shader's input scalars, or their count for the lanes that exist */
    ET_OP_MISSING, /* the number of the uniform scalar that has no value */
    ET_OP_PHI,     /* the first value, and the next; the node of its loop */
    ET_OP_CHANNEL, /* a lookup; which of its results */
    ET_OP_END_GUARD
} et_operation;

typedef enum et_term {
    ET_TERM_END,
    ET_TERM_PLUS,
    ET_TERM_MINUS,
    ET_TERM_SQUARE,
    ET_TERM_PRODUCT, /* this and the next have two factors */
    ET_TERM_MINUS_PRODUCT
} et_term;

enum {
    ET_TERM_BITS = 3,
    ET_TERM_MASK = (1 << ET_TERM_BITS) - 1,
    ET_MAX_TERMS = 32 / ET_TERM_BITS
};

enum {
    ET_DERIVATIVE_IN_Y = 1,
    ET_DERIVATIVE_MAY_BE_FINE = 2,  /* along the pixel's own row or column */
    ET_DERIVATIVE_MAY_BE_COARSE = 4 /* along either of its quad's */
};

typedef enum et_lookup_kind {
    ET_LOOKUP_SAMPLE,
    ET_LOOKUP_GATHER,
    ET_LOOKUP_FETCH /* also imageLoad. Its coordinates and its level are integers */
} et_lookup_kind;

/* Those that do not apply are 0. */
typedef enum et_lookup_operand {
    ET_LOOKUP_U,
    ET_LOOKUP_V,
    ET_LOOKUP_OFFSET_X, /* integers */
    ET_LOOKUP_OFFSET_Y,
    ET_LOOKUP_LEVEL,     /* with gradients, the bias */
    ET_LOOKUP_REFERENCE, /* of a comparison, whose result is the first; or all four of a gather */
    ET_LOOKUP_DU_DX,
    ET_LOOKUP_DV_DX,
    ET_LOOKUP_DU_DY,
    ET_LOOKUP_DV_DY,
    ET_LOOKUP_OPERANDS
} et_lookup_operand;

typedef struct et_lookup {
    et_lookup_kind kind;
    int image, sampler; /* resources; a fetch has no sampler */
    int component;      /* that a gather reads */
    bool compares, has_offset;
    bool has_level, has_gradients; /* without the first, it reads level 0, as if that were magnified */
    bool is_integer;               /* its results */
} et_lookup;

/* A register holds a value for each lane of the batch, or one for all of them. */
typedef struct et_register {
    uint32_t offset : 29; /* in scalars from the first register */
    uint32_t exists : 1;  /* else the value is never used, or never written */
    uint32_t is_varying : 1;
    uint32_t is_float : 1;
} et_register;

typedef struct et_instruction {
    uint16_t operation;
    uint16_t depth; /* of the loop that it begins or repeats */
    et_register result;
    uint32_t immediate;
    uint32_t count;
    const et_register *operands;
} et_instruction;

typedef struct et_note {
    const char *name;
    et_scalar_type type;
} et_note;

/* What translation needs to know of a resource. Several levels, or filters that differ, make a sample compute
 * its level of detail. */
typedef struct et_resource_shape {
    et_size size;
    int levels;
    bool filters_differ, uses_levels; /* of its sampler */
} et_resource_shape;

enum {
    ET_BATCH_UNIT = 64,     /* a batch is a multiple of this many lanes, */
    ET_QUAD_ROW_BATCH = 32, /* or for a guess on ranges, one row of quads */
    ET_MAX_FRAGMENT_BATCH = 256,
    ET_WINDOW_PADDING = 32, /* words that gather_near may read beyond an array */
    ET_BATCH_ROW = 16       /* a fragment shader's tile is made of strips this wide, each row by row */
};

typedef struct et_program_request {
    const et_shader *shader;
    const uint32_t *uniforms;        /* the bits of each uniform scalar; a half is given as a float */
    const bool *is_uniform_set;      /* for each. One that the program reads and that is not set is refused */
    const et_resource_shape *shapes; /* of each resource */
    int batch;
    bool for_ranges;
    bool is_observed; /* each step keeps its own instruction and register, and assignments are noted */
    bool is_all_half; /* every float is computed in 16 bits, whatever the shader says */
    bool keeps_order; /* no code is moved, as on the scalar variant, which the others are tested against */
} et_program_request;

typedef struct et_program {
    et_instruction *code;
    et_source_line *lines;          /* of each instruction */
    uint32_t prologue_count, count; /* the prologue's results are the same for every batch */
    /* What a run counts for, but for its loops' further turns. A step is an instruction of the code before
     * any was moved, so that limits and budgets are the same on every variant. */
    uint32_t steps;
    int batch;
    uint32_t register_scalars, shared_scalars;
    uint32_t *tables; /* followed by ET_WINDOW_PADDING words */
    et_lookup *lookups;
    et_note *notes;

    /* The host writes these before each batch, */
    et_register *inputs; /* for each of the shader's input scalars */
    et_register alive;   /* a mask of the lanes that exist */
    /* and reads these after it. */
    et_register *outputs;
    et_register kept, discarded; /* masks. On ranges a lane may possibly be in both */

    bool may_discard, has_derivative;
    /* Each image that it stores to is only ever touched at the x and y of the global invocation. */
    bool keeps_to_own_texels;
    bool *is_resource_used, *is_resource_written;
    et_workspace memory; /* that it lives in */
} et_program;

/* The shader must outlive the program. */
et_status et_program_create(const et_program_request *request, et_program **program, et_error *error);
void et_program_destroy(et_program *program);

/* For the operations of operations.def, and for a sum. */
bool et_operation_gives_float(et_operation operation);

/* Whether every GPU gives one result for these operands, which is then stored in `result`. It must be called
 * with denormals flushed. The machine on ranges does it, so that no operation is written a second time. */
typedef bool et_fold_function(et_operation operation, uint32_t immediate, const uint32_t *operands,
                              uint32_t count, uint32_t *result);
et_fold_function et_operation_fold;

#endif
