#include "base/context.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/kept.h"
#include "base/meter.h"
#include "base/scalar.h"

#include <omp.h>
#include <stdlib.h>
#include <time.h>

/* Below this much work a thread, waking it costs about what it saves. */
static const double MIN_NANOSECONDS_A_THREAD = 40000;

typedef struct scratch_node {
    et_block block;
    struct scratch_node *next;
} scratch_node;

struct et_context {
    et_context_options options;
    double min_nanoseconds_a_thread;
    const char *pass_name;
    scratch_node *scratch;
    scratch_node **next_scratch;
    et_block kept;
    double steps;
};

et_status et_context_create(const et_context_options *options, et_context **context, et_error *error)
{
    ET_REQUIRE(error, context);
    *context = NULL;
    et_context_options chosen = options ? *options : (et_context_options){0};
    if (chosen.threads < 0 || chosen.threads > ET_MAX_THREADS)
        return ET_FAIL(error, ET_ERROR_LIMIT, "%d threads: the count must be from 1 to %d", chosen.threads,
                       ET_MAX_THREADS);
    if (!et_isa_available(chosen.isa))
        return ET_FAIL(error, ET_ERROR_UNSUPPORTED, "this CPU or this build lacks the instruction set %s",
                       et_isa_name(chosen.isa));
    if (chosen.threads == 0)
        chosen.threads = et_min(omp_get_max_threads(), ET_MAX_THREADS);
    if (chosen.isa == ET_ISA_BEST)
        for (et_isa isa = ET_ISA_SCALAR; isa < ET_ISA_COUNT; isa++)
            if (et_isa_available(isa))
                chosen.isa = isa;

    et_context *made = calloc(1, sizeof *made);
    if (!made)
        return ET_OUT_OF_MEMORY(error);
    made->options = chosen;
    made->min_nanoseconds_a_thread = MIN_NANOSECONDS_A_THREAD;
    et_context_begin_pass(made, "");
    *context = made;
    return ET_OK;
}

void et_context_destroy(et_context *context)
{
    if (!context)
        return;
    while (context->scratch) {
        scratch_node *node = context->scratch;
        context->scratch = node->next;
        et_block_release(&node->block);
        free(node);
    }
    et_block_release(&context->kept);
    free(context);
}

int et_context_threads(const et_context *context)
{
    return context ? context->options.threads : 0;
}

et_isa et_context_isa(const et_context *context)
{
    return context ? context->options.isa : ET_ISA_BEST;
}

void et_context_always_share_work(et_context *context)
{
    context->min_nanoseconds_a_thread = 0;
}

void et_context_begin_pass(et_context *context, const char *name)
{
    context->pass_name = name;
    context->next_scratch = &context->scratch;
}

et_block *et_scratch_block(et_context *context)
{
    if (!*context->next_scratch)
        *context->next_scratch = calloc(1, sizeof(scratch_node));
    scratch_node *node = *context->next_scratch;
    if (!node)
        return NULL;
    context->next_scratch = &node->next;
    return &node->block;
}

void *et_scratch(et_context *context, size_t bytes)
{
    et_block *block = et_scratch_block(context);
    return block && et_block_reserve(block, bytes, 0) ? block->data : NULL;
}

et_block *et_context_kept_block(et_context *context)
{
    return &context->kept;
}

void et_context_add_steps(et_context *context, double steps)
{
    context->steps += steps;
}

double et_context_steps(const et_context *context)
{
    return context->steps;
}

typedef struct task_queue {
    const et_context *context;
    et_task_function *function;
    void *shared;
    int count, workers;
    int next;
} task_queue;

/* Workers take runs of tasks that shrink toward the end: neighbouring tasks share cache lines, the counter
 * is rarely contended, and all workers still finish together. */
static void drain(task_queue *queue, int worker)
{
    ET_FLOAT_MODE_SCOPE(ET_FLUSH_DENORMALS);
    const et_context_options *options = &queue->context->options;
    for (int first = 0; first < queue->count;) {
        const int run = 1 + (queue->count - first) / (16 * queue->workers);
        first = __atomic_fetch_add(&queue->next, run, __ATOMIC_RELAXED);
        const int end = et_min(first + run, queue->count);
        for (int task = first; task < end; task++)
            queue->function(queue->shared, task, worker);
        if (worker == 0 && options->progress)
            options->progress(options->progress_user, queue->context->pass_name, (double)end / queue->count);
    }
}

void et_parallel(et_context *context, int count, double nanoseconds, et_task_function *function, void *shared)
{
    int workers = et_min(context->options.threads, count);
    if (nanoseconds < workers * context->min_nanoseconds_a_thread)
        workers = (int)(nanoseconds / context->min_nanoseconds_a_thread);
    task_queue queue = {context, function, shared, count, et_max(workers, 1), 0};
    if (workers <= 1) {
        drain(&queue, 0);
        return;
    }
    /* Always the whole team: libgomp ends and restarts threads when a team's size changes. */
#pragma omp parallel num_threads(context->options.threads)
    if (omp_get_thread_num() < workers)
        drain(&queue, omp_get_thread_num());
}

double et_now_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}
