/* Lays a graph out as a program. Each instruction is spent on a whole batch, so what matters is that few of
 * them are as wide as the batch, and that their registers stay in the first-level cache. */
#include "shader/graph.h"

#include <string.h>

enum {
    UNIFORM_SCALARS = 16, /* of a register with one value for all lanes: a vector of the widest variant */
    MAX_REGISTER_SCALARS = 1 << 23
};

static const uint32_t FOREVER = UINT32_MAX;

typedef enum variation {
    INVARIANT, /* the same in every batch */
    UNIFORM,   /* the same in every lane */
    VARYING
} variation;

typedef struct plan {
    variation variation;
    uint32_t uses;
    et_value loop; /* the innermost ET_OP_LOOP around it; for a loop, its ET_OP_REPEAT is in `end` */
    et_value end;
    et_value next;              /* a loop's first phi, or a phi's next */
    et_value home;              /* the phi whose register it is computed into; else 0 */
    uint32_t last_use;          /* a node */
    et_value dying, next_dying; /* the list of those whose last use it is */
    et_register place;
    uint32_t address; /* of its instruction */
} plan;

typedef struct scheduler {
    et_graph *graph;
    et_workspace *work;
    const et_program_request *request;
    et_program *program;
    plan *plans;
    uint32_t *spare[2], spare_count[2]; /* free registers, by whether they are varying */
} scheduler;

static bool has_effect(et_operation operation)
{
    return operation >= ET_OP_STORE_SHARED && operation <= ET_OP_REPEAT;
}

/* A phi that its loop never changes is its first value. */
static et_value resolve(scheduler *in, et_value value)
{
    for (;;) {
        const et_node *node = &in->graph->nodes[value];
        et_spend(in->work, 1);
        if (node->operation != ET_OP_PHI || node->operands[1] != value)
            return value;
        value = node->operands[0];
    }
}

/* Inner loops come later, and an outer phi may be unchanged only once theirs are dropped. */
static void drop_idle_phis(scheduler *in)
{
    et_node *nodes = in->graph->nodes;
    for (et_value value = in->graph->count; value-- > 1;)
        if (nodes[value].operation == ET_OP_PHI) {
            et_value next = nodes[value].operands[1];
            while (next != value && nodes[next].operation == ET_OP_PHI && nodes[next].operands[1] == next)
                next = nodes[next].operands[0];
            nodes[value].operands[1] = next;
        }
    for (et_value value = 1; value < in->graph->count; value++)
        for (uint32_t i = 0; i < nodes[value].count; i++)
            if (nodes[value].operands[i] != value)
                nodes[value].operands[i] = resolve(in, nodes[value].operands[i]);
}

static void use(scheduler *in, et_value value, et_value *stack, uint32_t *depth)
{
    if (value && in->plans[value].uses++ == 0)
        stack[(*depth)++] = value;
}

/* Which nodes rest on a uniform or a texture that was not given. Only a phi has an operand that comes later.
 */
static bool *find_unbound(scheduler *in)
{
    bool *is_unbound = ET_TAKE(in->work, bool, in->graph->count);
    for (bool has_changed = in->request->is_observed; has_changed;) {
        has_changed = false;
        for (et_value value = 1; value < in->graph->count; value++) {
            const et_node *node = &in->graph->nodes[value];
            bool found = node->operation == ET_OP_MISSING ||
                         (node->operation == ET_OP_LOOKUP &&
                          in->request->shapes[in->program->lookups[node->immediate].image].levels == 0);
            et_spend(in->work, node->count);
            for (uint32_t i = 0; i < node->count; i++)
                found |= is_unbound[node->operands[i]];
            has_changed |= found && !is_unbound[value];
            is_unbound[value] = found;
        }
    }
    return is_unbound;
}

/* A variable that nothing reads may rest on what a host need not bind, and then goes unobserved. */
static void count_uses(scheduler *in, const et_value *roots, uint32_t root_count)
{
    const et_node *nodes = in->graph->nodes;
    et_value *stack = ET_TAKE(in->work, et_value, in->graph->count);
    const bool *is_unbound = find_unbound(in);
    uint32_t depth = 0;
    for (uint32_t i = 0; i < root_count; i++)
        use(in, roots[i], stack, &depth);
    for (et_value value = 1; value < in->graph->count; value++)
        if (nodes[value].operation == ET_OP_NOTE
                ? !is_unbound[value]
                : has_effect(nodes[value].operation) || nodes[value].operation == ET_OP_END_GUARD)
            use(in, value, stack, &depth);
    while (depth > 0) {
        const et_node *node = &nodes[stack[--depth]];
        for (uint32_t i = 0; i < node->count; i++)
            use(in, node->operands[i], stack, &depth);
    }
}

/* It starts from the least, and repeats until no phi has changed. */
static void find_variations(scheduler *in)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (et_value value = 1; value < in->graph->count; value++) {
            const et_node *node = &in->graph->nodes[value];
            const et_operation operation = node->operation;
            const bool is_of_lane = operation == ET_OP_INPUT || operation == ET_OP_LOOKUP ||
                                    operation == ET_OP_LOAD_SHARED || operation == ET_OP_DERIVATIVE;
            const bool is_in_place =
                operation == ET_OP_PHI || operation == ET_OP_END_GUARD || has_effect(operation);
            /* An observer must see which lanes an operation concerns. */
            const bool is_watched =
                in->request->is_observed && (node->count > 0 || operation == ET_OP_UNDEFINED);
            variation found = is_of_lane ? VARYING : is_in_place || is_watched ? UNIFORM : INVARIANT;
            et_spend(in->work, node->count);
            for (uint32_t i = 0; i < node->count; i++)
                found = in->plans[node->operands[i]].variation > found
                            ? in->plans[node->operands[i]].variation
                            : found;
            has_changed |= found != in->plans[value].variation;
            in->plans[value].variation = found;
        }
    }
}

typedef struct terms {
    uint32_t kinds, count, factor_count;
    et_value factors[2 * ET_MAX_TERMS];
} terms;

static void add_term(terms *sum, uint32_t kind, et_value a, et_value b)
{
    sum->kinds |= kind << ET_TERM_BITS * sum->count++;
    sum->factors[sum->factor_count++] = a;
    if (kind >= ET_TERM_PRODUCT)
        sum->factors[sum->factor_count++] = b;
}

/* The sum that gives this term, if nothing else needs it; else NULL. */
static const et_node *absorbable(const scheduler *in, et_value term, et_value sum)
{
    const et_node *nodes = in->graph->nodes;
    return nodes[term].operation == ET_OP_SUM && in->plans[term].uses == 1 &&
                   nodes[term].region == nodes[sum].region &&
                   in->plans[term].variation == in->plans[sum].variation
               ? &nodes[term]
               : NULL;
}

static void add_or_absorb(scheduler *in, terms *sum, uint32_t kind, et_value term, et_value whole)
{
    const et_node *inner = absorbable(in, term, whole);
    const bool is_product =
        inner && (inner->immediate == ET_TERM_PRODUCT || inner->immediate == ET_TERM_SQUARE);
    if (is_product) {
        add_term(sum, kind == ET_TERM_MINUS ? ET_TERM_MINUS_PRODUCT : inner->immediate, inner->operands[0],
                 inner->operands[inner->count - 1]);
    } else if (inner && sum->count == 0 && inner->immediate >> ET_TERM_BITS * (ET_MAX_TERMS - 1) == 0) {
        for (*sum = (terms){inner->immediate, 0, inner->count, {0}};
             inner->immediate >> ET_TERM_BITS * sum->count;)
            sum->count++;
        memcpy(sum->factors, inner->operands, inner->count * sizeof(et_value));
    } else {
        add_term(sum, kind, term, 0);
        return;
    }
    in->plans[term].uses = 0;
}

/* A chain of products and additions becomes one instruction, in the same order. It then runs in registers,
 * and its range allows for every other order. */
static void merge_sums(scheduler *in)
{
    for (et_value value = 1; value < in->graph->count; value++) {
        et_node *node = &in->graph->nodes[value];
        if (node->operation != ET_OP_SUM || !in->plans[value].uses || node->count != 2 ||
            node->immediate >> ET_TERM_BITS == 0)
            continue;
        const uint32_t second_kind = node->immediate >> ET_TERM_BITS;
        const et_node *first = absorbable(in, node->operands[0], value),
                      *second = absorbable(in, node->operands[1], value);
        const bool is_swapped = second_kind == ET_TERM_PLUS && second && second->immediate >> ET_TERM_BITS &&
                                !(first && first->immediate >> ET_TERM_BITS);
        terms sum = {0};
        add_or_absorb(in, &sum, ET_TERM_PLUS, node->operands[is_swapped], value);
        add_or_absorb(in, &sum, second_kind, node->operands[!is_swapped], value);
        node->immediate = sum.kinds;
        node->count = sum.factor_count;
        node->operands = memcpy(ET_TAKE(in->work, et_value, sum.factor_count), sum.factors,
                                sum.factor_count * sizeof(et_value));
    }
}

/* `ends` are the values that the program keeps, and get their new numbers. */
static void move_code(scheduler *in, et_value *ends, uint32_t end_count)
{
    const uint32_t count = in->graph->count;
    bool *is_run = ET_TAKE(in->work, bool, count);
    for (et_value value = 1; value < count; value++)
        is_run[value] = in->plans[value].uses && in->plans[value].variation != INVARIANT;
    const et_value *numbers = et_move_code(in->graph, is_run);
    if (!numbers)
        return;
    plan *plans = ET_TAKE(in->work, plan, count);
    for (et_value value = 0; value < count; value++)
        plans[numbers[value]] = in->plans[value];
    in->plans = plans;
    for (uint32_t i = 0; i < end_count; i++)
        ends[i] = numbers[ends[i]];
}

static void find_loops(scheduler *in)
{
    et_value loop = 0;
    for (et_value value = 1; value < in->graph->count; value++) {
        const et_node *node = &in->graph->nodes[value];
        plan *own = &in->plans[value];
        own->loop = loop;
        if (node->operation == ET_OP_LOOP) {
            loop = value;
        } else if (node->operation == ET_OP_REPEAT) {
            in->plans[loop].end = value;
            loop = in->plans[loop].loop;
        } else if (node->operation == ET_OP_PHI && own->uses) {
            own->next = in->plans[node->immediate].next;
            in->plans[node->immediate].next = value;
        }
    }
}

/* A value from before a loop is needed in every turn of it. */
static void keep_until(scheduler *in, et_value value, et_value user)
{
    const et_node *node = &in->graph->nodes[value];
    const et_value born = node->operation == ET_OP_PHI ? node->immediate : value;
    uint32_t last = user;
    for (et_value loop = in->plans[user].loop; loop > born; loop = in->plans[loop].loop)
        last = in->plans[loop].end;
    in->plans[value].last_use = last > in->plans[value].last_use ? last : in->plans[value].last_use;
}

/* The next value of a phi is computed into the phi's own register, if the old one is not needed after that.
 */
static void try_to_share_register(scheduler *in, et_value phi)
{
    const et_node *nodes = in->graph->nodes;
    const et_value loop = nodes[phi].immediate, next = nodes[phi].operands[1];
    plan *old = &in->plans[phi], *fresh = &in->plans[next];
    if (!in->request->is_observed && next > loop && et_is_lane_by_lane(nodes[next].operation) &&
        fresh->loop == loop && !fresh->home && fresh->variation == old->variation && old->last_use <= next) {
        fresh->home = phi;
        old->last_use = fresh->last_use;
        fresh->last_use = 0;
    }
    old->last_use = old->last_use > in->plans[loop].end ? old->last_use : in->plans[loop].end;
}

static void find_lifetimes(scheduler *in, const et_value *roots, uint32_t root_count)
{
    const et_node *nodes = in->graph->nodes;
    for (et_value value = 1; value < in->graph->count; value++) {
        const et_node *node = &nodes[value];
        const bool is_phi = node->operation == ET_OP_PHI;
        for (uint32_t i = 0; in->plans[value].uses && i < node->count; i++)
            keep_until(in, node->operands[i],
                       !is_phi  ? value
                       : i == 0 ? node->immediate
                                : in->plans[node->immediate].end);
    }
    for (uint32_t i = 0; i < root_count; i++)
        in->plans[roots[i]].last_use = FOREVER;
    for (et_value value = 1; value < in->graph->count; value++)
        if (nodes[value].operation == ET_OP_PHI && in->plans[value].uses)
            try_to_share_register(in, value);
    for (et_value value = 1; value < in->graph->count; value++) {
        plan *own = &in->plans[value];
        if (own->uses && own->last_use && own->last_use != FOREVER && own->variation != INVARIANT) {
            own->next_dying = in->plans[own->last_use].dying;
            in->plans[own->last_use].dying = value;
        }
    }
}

static et_register allocate(scheduler *in, bool is_varying, bool is_float, bool is_new)
{
    uint32_t offset = in->program->register_scalars;
    if (!is_new && in->spare_count[is_varying] > 0)
        offset = in->spare[is_varying][--in->spare_count[is_varying]];
    else if ((in->program->register_scalars += is_varying ? (uint32_t)in->request->batch : UNIFORM_SCALARS) >
             MAX_REGISTER_SCALARS)
        et_refuse(in->work, ET_ERROR_LIMIT, "the shader keeps too many values at once");
    return (et_register){offset & (2 * MAX_REGISTER_SCALARS - 1), true, is_varying, is_float};
}

static void release(scheduler *in, et_register place)
{
    if (place.exists)
        in->spare[place.is_varying][in->spare_count[place.is_varying]++] = place.offset;
}

static et_register place_value(scheduler *in, et_value value)
{
    plan *own = &in->plans[value];
    own->place = own->home ? in->plans[own->home].place
                           : allocate(in, own->variation == VARYING, in->graph->nodes[value].is_float,
                                      own->variation == INVARIANT);
    return own->place;
}

static et_instruction *emit(scheduler *in, et_operation operation, et_register result,
                            const et_register *operands, uint32_t count)
{
    et_program *program = in->program;
    uint32_t lines = program->count;
    *ET_APPEND(in->work, program->lines, lines) = in->work->line;
    et_instruction *added = ET_APPEND(in->work, program->code, program->count);
    *added = (et_instruction){.operation = (uint16_t)operation, .result = result, .count = count};
    added->operands =
        count ? memcpy(ET_TAKE(in->work, et_register, count), operands, count * sizeof *operands) : NULL;
    return added;
}

/* The phis take their next values all at once, so one that is another's next value is set aside first. */
static void emit_repeat(scheduler *in, et_value value, et_register *operands)
{
    const et_node *nodes = in->graph->nodes;
    const et_value loop = nodes[value].immediate;
    et_register *sources = NULL;
    uint32_t count = 0;
    for (et_value phi = in->plans[loop].next; phi; phi = in->plans[phi].next) {
        const et_value next = nodes[phi].operands[1];
        et_register source = in->plans[next].place;
        if (nodes[next].operation == ET_OP_PHI && nodes[next].immediate == loop)
            source = emit(in, ET_OP_COPY, allocate(in, source.is_varying, source.is_float, true), &source, 1)
                         ->result;
        *ET_APPEND(in->work, sources, count) = source;
    }
    et_register *all = memcpy(ET_TAKE(in->work, et_register, 2 + count), operands, 2 * sizeof *all);
    uint32_t done = 0, variables = 2;
    for (et_value phi = in->plans[loop].next; phi; phi = in->plans[phi].next, done++) {
        const et_register place = in->plans[phi].place;
        if (sources[done].offset != place.offset)
            emit(in, ET_OP_COPY, place, &sources[done], 1);
        if (nodes[phi].is_variable)
            all[variables++] = place;
    }
    et_instruction *repeat = emit(in, ET_OP_REPEAT, (et_register){0}, all, variables);
    repeat->depth = (uint16_t)nodes[loop].immediate;
    repeat->immediate = in->program->count - 1 - in->plans[loop].address;
    in->program->code[in->plans[loop].address].immediate = repeat->immediate;
}

static void emit_loop(scheduler *in, et_value loop)
{
    for (et_value phi = in->plans[loop].next; phi; phi = in->plans[phi].next)
        emit(in, ET_OP_COPY, place_value(in, phi), &in->plans[in->graph->nodes[phi].operands[0]].place, 1);
    in->plans[loop].address = in->program->count;
    emit(in, ET_OP_LOOP, (et_register){0}, NULL, 0)->depth = (uint16_t)in->graph->nodes[loop].immediate;
}

/* A lookup's four channels are the nodes that follow it. */
static void emit_lookup(scheduler *in, et_value value, const et_register *operands)
{
    const et_node *node = &in->graph->nodes[value];
    const et_lookup *lookup = &in->program->lookups[node->immediate];
    et_register all[4 + ET_LOOKUP_OPERANDS] = {{0}};
    for (et_value channel = 0; channel < 4; channel++)
        if (in->plans[value + 1 + channel].uses)
            all[channel] = place_value(in, value + 1 + channel);
    memcpy(all + 4, operands, ET_LOOKUP_OPERANDS * sizeof *all);
    emit(in, ET_OP_LOOKUP, (et_register){0}, all, 4 + ET_LOOKUP_OPERANDS)->immediate = node->immediate;
    in->program->is_resource_used[lookup->image] = true;
    if (lookup->sampler >= 0)
        in->program->is_resource_used[lookup->sampler] = true;
}

static void refuse_missing_uniform(scheduler *in, uint32_t scalar)
{
    const et_shader_variable *uniform = in->request->shader->uniforms.items;
    while (scalar >= (uint32_t)(uniform->first + et_variable_scalars(uniform)))
        uniform++;
    if (scalar > (uint32_t)uniform->first && in->request->is_uniform_set[uniform->first])
        et_refuse(in->work, ET_ERROR_ARGUMENT,
                  "the shader reads more of the uniform %.200s than was given: it has %d numbers",
                  uniform->name, et_variable_scalars(uniform));
    et_refuse(in->work, ET_ERROR_ARGUMENT, "the shader reads the uniform %.200s, which has no value",
              uniform->name);
}

/* A product with one varying factor has that one first. */
static void order_factors(uint32_t kinds, et_register *factors)
{
    for (; kinds; kinds >>= ET_TERM_BITS, factors++)
        if ((kinds & ET_TERM_MASK) >= ET_TERM_PRODUCT) {
            const et_register first = factors[0], second = factors[1];
            *factors++ = first.is_varying ? first : second;
            *factors = first.is_varying ? second : first;
        }
}

static void emit_node(scheduler *in, et_value value, uint32_t *guard)
{
    const et_node *node = &in->graph->nodes[value];
    et_program *program = in->program;
    et_register *operands = ET_TAKE(in->work, et_register, node->count);
    for (uint32_t i = 0; i < node->count; i++)
        operands[i] = in->plans[node->operands[i]].place;
    in->work->line = node->line;
    switch (node->operation) {
    case ET_OP_MISSING:
        refuse_missing_uniform(in, node->immediate);
        break;
    case ET_OP_INPUT:
    case ET_OP_PHI:
    case ET_OP_CHANNEL:
        break;
    case ET_OP_LOOP:
        emit_loop(in, value);
        break;
    case ET_OP_REPEAT:
        emit_repeat(in, value, operands);
        break;
    case ET_OP_LOOKUP:
        emit_lookup(in, value, operands);
        break;
    case ET_OP_END_GUARD:
        program->code[*guard].immediate = program->count - 1 - *guard;
        program->count -= program->code[*guard].immediate == 0;
        break;
    default:
        if (node->operation == ET_OP_SUM)
            order_factors(node->immediate, operands);
        *guard = node->operation == ET_OP_GUARD ? program->count : *guard;
        program->has_derivative |= node->operation == ET_OP_DERIVATIVE;
        if (node->operation == ET_OP_STORE_IMAGE)
            program->is_resource_used[node->immediate] = program->is_resource_written[node->immediate] = true;
        const bool is_choice = (node->operation == ET_OP_SELECT || node->operation == ET_OP_SELECT_INTEGER) &&
                               !operands[0].is_varying && !in->request->is_observed;
        emit(in, is_choice ? ET_OP_CHOICE : node->operation,
             has_effect(node->operation) ? (et_register){0} : place_value(in, value), operands, node->count)
            ->immediate = node->immediate;
    }
}

static void emit_all(scheduler *in)
{
    const uint32_t count = in->graph->count;
    uint32_t guard = 0;
    for (et_value value = 1; value < count; value++)
        if (in->plans[value].uses && in->plans[value].variation == INVARIANT)
            emit_node(in, value, &guard);
        else if (in->plans[value].uses && in->graph->nodes[value].operation == ET_OP_INPUT)
            place_value(in, value);
    in->program->prologue_count = in->program->count;
    for (et_value value = 1; value < count; value++) {
        if (in->plans[value].uses && in->plans[value].variation != INVARIANT)
            emit_node(in, value, &guard);
        for (et_value dead = in->plans[value].dying; dead; dead = in->plans[dead].next_dying)
            release(in, in->plans[dead].place);
    }
}

static void lay_out(scheduler *in, const et_value *roots, uint32_t root_count)
{
    find_loops(in);
    find_lifetimes(in, roots, root_count);
    emit_all(in);
    in->program->steps = in->program->count - in->program->prologue_count;
}

static bool has_loop(const et_graph *graph)
{
    for (et_value value = 1; value < graph->count; value++)
        if (graph->nodes[value].operation == ET_OP_LOOP)
            return true;
    return false;
}

/* The code is first laid out as it is, to count its steps. The loops keep their order. */
static void lay_out_moved(scheduler *in, et_value *ends, uint32_t root_count, uint32_t end_count)
{
    et_program unmoved = *in->program;
    scheduler trial = *in;
    trial.program = &unmoved;
    trial.plans =
        memcpy(ET_TAKE(in->work, plan, in->graph->count), in->plans, in->graph->count * sizeof(plan));
    lay_out(&trial, ends, root_count);
    move_code(in, ends, end_count);
    lay_out(in, ends, root_count);
    in->program->steps = unmoved.steps;
    et_instruction *loop = in->program->code;
    for (const et_instruction *at = unmoved.code; at < unmoved.code + unmoved.count; at++)
        if (at->operation == ET_OP_LOOP) {
            while (loop->operation != ET_OP_LOOP)
                loop++;
            loop++->immediate = at->immediate;
        }
}

static bool keeps_to_own_texels(const scheduler *in, const et_value *inputs)
{
    const et_shader_variable *own =
        et_find_builtin(&in->request->shader->inputs, SpvBuiltInGlobalInvocationId);
    for (et_value value = 1; own && own->rows >= 2 && value < in->graph->count; value++) {
        const et_node *node = &in->graph->nodes[value];
        const bool stores = node->operation == ET_OP_STORE_IMAGE,
                   loads = node->operation == ET_OP_LOOKUP && in->plans[value].uses &&
                           in->program->is_resource_written[in->program->lookups[node->immediate].image];
        if ((stores || loads) &&
            memcmp(node->operands + (stores ? 1 : ET_LOOKUP_U), inputs + own->first, 2 * sizeof *inputs) != 0)
            return false;
    }
    return own && own->rows >= 2;
}

void et_schedule(et_graph *graph, const et_program_request *request, const et_graph_ends *ends,
                 et_program *program)
{
    const et_shader *shader = request->shader;
    scheduler in = {
        graph,
        graph->work,
        request,
        program,
        ET_TAKE(graph->work, plan, graph->count),
        {ET_TAKE(graph->work, uint32_t, graph->count), ET_TAKE(graph->work, uint32_t, graph->count)},
        {0, 0}};
    const uint32_t outputs = (uint32_t)shader->outputs.scalars, root_count = outputs + 3;
    const uint32_t end_count = root_count + (uint32_t)shader->inputs.scalars;
    et_value *roots = memcpy(ET_TAKE(in.work, et_value, end_count), ends->outputs, outputs * sizeof *roots);
    const et_value *inputs =
        memcpy(roots + root_count, ends->inputs, (size_t)shader->inputs.scalars * sizeof *roots);
    memcpy(roots + outputs, (const et_value[]){ends->alive, ends->kept, ends->discarded}, 3 * sizeof *roots);
    drop_idle_phis(&in);
    for (uint32_t i = 0; i < root_count; i++)
        roots[i] = resolve(&in, roots[i]);
    count_uses(&in, roots, root_count);
    find_variations(&in);
    merge_sums(&in);
    if (!request->is_observed && !request->keeps_order && has_loop(graph))
        lay_out_moved(&in, roots, root_count, end_count);
    else
        lay_out(&in, roots, root_count);

    program->batch = request->batch;
    program->keeps_to_own_texels = keeps_to_own_texels(&in, inputs);
    program->inputs = ET_TAKE(in.work, et_register, shader->inputs.scalars);
    for (int i = 0; i < shader->inputs.scalars; i++)
        program->inputs[i] = in.plans[inputs[i]].place;
    program->outputs = ET_TAKE(in.work, et_register, outputs);
    for (uint32_t i = 0; i < outputs; i++)
        program->outputs[i] = in.plans[roots[i]].place;
    program->alive = in.plans[roots[outputs]].place;
    program->kept = in.plans[roots[outputs + 1]].place;
    program->discarded = in.plans[roots[outputs + 2]].place;
}
