/* Code motion. It changes when a value is computed, and never how.
 *
 * What is the same in every turn of a loop goes before the loop. And what keeps a variable for the lanes that
 * leave a loop goes up to the test by which they leave: the variable's register is then free to take its next
 * value, which saves a copy in each turn. */
#include "shader/graph.h"

#include <stdlib.h>

enum {
    MOST_HOISTED = 64 /* out of one loop, as each may hold a register all through it */
};

typedef struct site {
    uint32_t place; /* twice the number of a node that stays; odd for one that moves in between */
    et_value value;
    et_value loop;    /* the innermost ET_OP_LOOP around its place */
    uint32_t hoisted; /* of a loop: how many have left it */
    bool is_guarded;
} site;

/* The operand that is ready last. A phi is ready as its loop begins. */
static et_value last_operand(const et_graph *graph, const bool *is_run, const site *sites,
                             const et_node *node)
{
    et_value last = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        const et_node *operand = &graph->nodes[node->operands[i]];
        const et_value ready = operand->operation == ET_OP_PHI ? operand->immediate : node->operands[i];
        if (is_run[node->operands[i]] && sites[ready].place > sites[last].place)
            last = ready;
    }
    return last;
}

static bool keeps_a_variable(const et_graph *graph, et_value value)
{
    const et_node *node = &graph->nodes[value];
    for (uint32_t i = 0; i < node->count; i++) {
        const et_node *operand = &graph->nodes[node->operands[i]];
        if (operand->operation == ET_OP_PHI && !operand->is_variable && operand->operands[1] == value)
            return node->count > 2; /* a choice or a join, and not the mask of the lanes that have left */
    }
    return false;
}

static void move(const et_graph *graph, const bool *is_run, site *sites, et_value value)
{
    site *own = &sites[value];
    const et_value last = last_operand(graph, is_run, sites, &graph->nodes[value]);
    while (own->loop && sites[own->loop].place > sites[last].place &&
           sites[own->loop].hoisted++ < MOST_HOISTED) {
        own->place = sites[own->loop].place - 1;
        own->loop = sites[own->loop].loop;
        own->is_guarded = false;
    }
    if (!own->is_guarded && !sites[last].is_guarded && own->loop && sites[last].loop == own->loop &&
        graph->nodes[last].operation != ET_OP_LOOP && keeps_a_variable(graph, value))
        own->place = sites[last].place | 1;
}

static int by_place(const void *first, const void *second)
{
    const site *a = first, *b = second;
    return a->place != b->place ? a->place < b->place ? -1 : 1 : a->value < b->value ? -1 : 1;
}

static const et_value *renumber(et_graph *graph, const site *sorted)
{
    et_value *numbers = ET_TAKE(graph->work, et_value, graph->count);
    et_node *nodes = ET_TAKE(graph->work, et_node, graph->count);
    for (et_value value = 0; value < graph->count; value++) {
        numbers[sorted[value].value] = value;
        nodes[value] = graph->nodes[sorted[value].value];
    }
    for (et_node *node = nodes; node < nodes + graph->count; node++) {
        for (uint32_t i = 0; i < node->count; i++)
            node->operands[i] = numbers[node->operands[i]];
        if (node->operation == ET_OP_PHI || node->operation == ET_OP_REPEAT)
            node->immediate = numbers[node->immediate];
    }
    graph->nodes = nodes;
    return numbers;
}

const et_value *et_move_code(et_graph *graph, const bool *is_run)
{
    site *sites = ET_TAKE(graph->work, site, graph->count);
    et_value loop = 0;
    bool is_guarded = false, has_moved = false;
    for (et_value value = 1; value < graph->count; value++) {
        const et_operation operation = graph->nodes[value].operation;
        /* What a skipped block leaves in a register may reach a derivative, so the registers must stay. */
        if (operation == ET_OP_DERIVATIVE && is_run[value])
            return NULL;
        is_guarded = operation == ET_OP_GUARD || (is_guarded && operation != ET_OP_END_GUARD);
        sites[value] = (site){2 * value, value, loop, 0, is_guarded};
        loop = operation == ET_OP_LOOP ? value : operation == ET_OP_REPEAT ? sites[loop].loop : loop;
        if (is_run[value] && (et_is_lane_by_lane(operation) || operation == ET_OP_TABLE))
            move(graph, is_run, sites, value);
        has_moved |= sites[value].place % 2;
    }
    if (!has_moved)
        return NULL;
    qsort(sites, graph->count, sizeof *sites, by_place);
    return renumber(graph, sites);
}
