/* Runs a compute shader's workgroups, and its stores to images.
 *
 * Invocations that keep to texels of their own run in parallel, and each claims the texels that it touches.
 * If two claim the same one, the order matters: the dispatch then runs again on one thread, and on ranges
 * once more, knowing which texels have several writers. The usual shader is seen to keep to its own texels
 * before it runs. It claims nothing, and where only regions are needed, only the workgroups over them run. */
#include "base/fail.h"
#include "shader/texels.h"
#include "shader/worker.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum {
    BATCHES_A_TASK = 32,
    LISTED_BATCHES_A_TASK = 4,
    UNCLAIMED = 0,
    CONTESTED = INT32_MAX,   /* several invocations write it */
    IS_WRITTEN = INT32_MIN,  /* a flag: this run has written it */
    MAX_DOUBTFUL_STORES = 12 /* texels along an axis; a less certain coordinate may spoil any texel */
};

typedef enum dispatch_mode {
    WITHOUT_CLAIMS, /* in parallel too */
    IN_PARALLEL,
    IN_ORDER,
    KNOWING_WRITERS
} dispatch_mode;

typedef struct storage_image {
    _Atomic int32_t *claims; /* of each texel, the invocation's number plus 1; NULL unless it is needed */
    atomic_bool is_spoiled;
} storage_image;

typedef struct compute_job {
    dispatch_mode mode;
    atomic_bool has_conflict;
    storage_image *images; /* for each resource */
    int group_size, group_count, groups_a_batch, vectors;
    int first_batch, end_batch;
    int *listed; /* NULL, or the batches that lie over the regions, which those two then count */
    int32_t *local_ids[3], *groups; /* of each lane; the second counts from the batch's first workgroup */
    int32_t *shared_starts;         /* of each lane */
    int32_t *first_invocations;     /* of each worker's batch */
} compute_job;

ET_INLINE _Atomic int32_t *claim_at(const stage_worker *worker, int resource, int x, int y)
{
    const compute_job *job = worker->team->state;
    const et_image *image = &worker->team->stage->bound->resources[resource].levels[0].image;
    return &job->images[resource].claims[(ptrdiff_t)y * image->width + x];
}

ET_INLINE int32_t claimant(const stage_worker *worker, int lane_number)
{
    const compute_job *job = worker->team->state;
    return job->first_invocations[worker->number] + lane_number + 1;
}

ET_INLINE bool claim_alone(compute_job *job, _Atomic int32_t *claim, int32_t own)
{
    int32_t other = UNCLAIMED;
    if (atomic_compare_exchange_strong_explicit(claim, &other, own, memory_order_relaxed,
                                                memory_order_relaxed) ||
        other == own)
        return true;
    job->has_conflict = true;
    return false;
}

/* Whether the lane may read that texel. */
ET_INLINE bool may_load(const stage_worker *worker, int resource, int x, int y, int lane_number)
{
    compute_job *job = worker->team->state;
    if (job->mode == WITHOUT_CLAIMS || job->mode == IN_ORDER)
        return true;
    _Atomic int32_t *claim = claim_at(worker, resource, x, y);
    const int32_t own = claimant(worker, lane_number), writer = *claim & ~IS_WRITTEN;
    return job->mode == IN_PARALLEL ? claim_alone(job, claim, own) : writer == own || writer == UNCLAIMED;
}

/* One lane of a vector, in all of them. */
ET_INLINE lane lane_at(lane value, int i)
{
    return lane_between(vec_splat(lane_lower(value)[i]), vec_splat(lane_upper(value)[i]));
}

/* imageLoad from an image that the dispatch writes. Only a texel that no other invocation writes is defined.
 */
static void load_written(stage_worker *worker, const et_instruction *instruction, int resource)
{
    const et_machine *machine = &worker->machine;
    const et_slot *slot = &worker->team->stage->bound->resources[resource].levels[0];
    const et_register *operands = instruction->operands + 4;
    const bool is_float = !et_holds_integers(&et_formats[slot->image.format]);
    for (int v = 0; v < machine->vectors; v++) {
        const lane x = output_of(machine, operands[ET_LOOKUP_U], v, false),
                   y = output_of(machine, operands[ET_LOOKUP_V], v, false);
        vint columns = vint_clamp((vint)lane_lower(x), 0, slot->image.width - 1),
             rows = vint_clamp((vint)lane_lower(y), 0, slot->image.height - 1), is_defined = {0};
        const vint off = (columns ^ (vint)lane_lower(x)) | (columns ^ (vint)lane_upper(x)) |
                         (rows ^ (vint)lane_lower(y)) | (rows ^ (vint)lane_upper(y));
        int some = -1;
        for (unsigned left = mask_bits(
                 mask_and(lane_possibly(machine_active(machine, v)), vint_equal(off, vint_splat(0))));
             left; left &= left - 1) {
            const int i = __builtin_ctz(left);
            is_defined[i] = may_load(worker, resource, columns[i], rows[i], v * ET_LANES + i);
            some = is_defined[i] ? i : some;
        }
        const vmask is_read = vint_less(vint_splat(0), is_defined);
        lane texel[4] = {0};
        if (some >= 0)
            ET_VARIANT(et_read_texels)
        (slot, vint_select(is_read, columns, vint_splat(columns[some])),
         vint_select(is_read, rows, vint_splat(rows[some])), ALL_CHANNELS, texel);
        for (int c = 0; c < 4; c++)
            set_input(machine, instruction->operands[c], v,
                      choose(is_read, texel[c], undefined_value(is_float)));
    }
}

static void look_up_in_compute(et_machine *machine, const et_instruction *instruction)
{
    const int resource = machine->program->lookups[instruction->immediate].image;
    if (machine->program->is_resource_written[resource])
        load_written(worker_of(machine), instruction, resource);
    else
        ET_VARIANT(et_look_up)(machine, instruction);
}

/* A store that may not happen, or whose texel has other writers, leaves either value. */
static void store_one(stage_worker *worker, int resource, int x, int y, int32_t own, const lane given[4],
                      bool is_certain)
{
    compute_job *job = worker->team->state;
    const et_slot *slot = &worker->team->stage->bound->resources[resource].levels[0];
    if (job->mode == IN_PARALLEL && !claim_alone(job, claim_at(worker, resource, x, y), own))
        return;
    if (job->mode >= IN_ORDER) {
        _Atomic int32_t *claim = claim_at(worker, resource, x, y);
        const int32_t writer = *claim & ~IS_WRITTEN;
        is_certain &= writer != CONTESTED || !(*claim & IS_WRITTEN);
        *claim = (writer == UNCLAIMED || writer == own ? own : CONTESTED) | IS_WRITTEN;
    }
    lane texel[4] = {given[0], given[1], given[2], given[3]};
    if (ET_RANGE && !is_certain) {
        ET_VARIANT(et_read_texels)(slot, vint_splat(x), vint_splat(y), ALL_CHANNELS, texel);
        for (int c = 0; c < 4; c++)
            texel[c] = hull(given[c], texel[c], !et_holds_integers(&et_formats[slot->image.format]));
    }
    ET_VARIANT(et_write_texels)(slot, (lane_place){x, y, 1}, texel);
}

/* A store outside the image has no effect. */
static void store_image(et_machine *machine, const et_instruction *instruction)
{
    stage_worker *worker = worker_of(machine);
    compute_job *job = worker->team->state;
    const int resource = (int)instruction->immediate;
    const et_slot *slot = &worker->team->stage->bound->resources[resource].levels[0];
    for (int v = 0; v < machine->vectors; v++) {
        const lane_mask executing = machine_mask(machine, instruction->operands[0], v);
        const lane x = output_of(machine, instruction->operands[1], v, false),
                   y = output_of(machine, instruction->operands[2], v, false);
        const vint x0 = vint_max((vint)lane_lower(x), vint_splat(0)),
                   y0 = vint_max((vint)lane_lower(y), vint_splat(0)),
                   x1 = vint_min((vint)lane_upper(x), vint_splat(slot->image.width - 1)),
                   y1 = vint_min((vint)lane_upper(y), vint_splat(slot->image.height - 1));
        const vmask is_stored =
            mask_and(lane_possibly(executing), mask_not(mask_or(vint_less(x1, x0), vint_less(y1, y0))));
        const vint spread =
            ((vint)lane_lower(x) ^ (vint)lane_upper(x)) | ((vint)lane_lower(y) ^ (vint)lane_upper(y));
        const unsigned certain =
            mask_bits(mask_and(lane_surely(executing), vint_equal(spread, vint_splat(0))));
        lane texel[4];
        for (int c = 0; c < 4; c++)
            texel[c] = output_of(machine, instruction->operands[3 + c], v, true);
        unsigned together = job->mode == WITHOUT_CLAIMS ? mask_bits(is_stored) & certain : 0;
        for (unsigned left = mask_bits(is_stored) & ~together; left; left &= left - 1) {
            const int i = __builtin_ctz(left);
            const int32_t own = claimant(worker, v * ET_LANES + i);
            if (job->mode == IN_PARALLEL && certain >> i & 1) {
                together |= claim_alone(job, claim_at(worker, resource, x0[i], y0[i]), own) ? 1U << i : 0;
            } else if (x1[i] - x0[i] >= MAX_DOUBTFUL_STORES || y1[i] - y0[i] >= MAX_DOUBTFUL_STORES) {
                job->images[resource].is_spoiled = true;
            } else {
                const lane one[4] = {lane_at(texel[0], i), lane_at(texel[1], i), lane_at(texel[2], i),
                                     lane_at(texel[3], i)};
                for (int row = y0[i]; row <= y1[i]; row++)
                    for (int column = x0[i]; column <= x1[i]; column++)
                        store_one(worker, resource, column, row, own, one, certain >> i & 1);
            }
        }
        if (together)
            ET_VARIANT(et_scatter_texels)(slot, x0, y0, together, texel);
#if ET_RANGE
        const et_format format = slot->image.format;
        for (int c = 0; worker->team->stage->doubts && c < 3 + et_formats[format].channels; c++)
            ET_VARIANT(et_charge_doubts)(worker, instruction->operands[c], v, format, x0, y0, is_stored);
#endif
    }
}

/* Each lane's workgroup along one axis, in a batch that starts with the workgroup `first`. */
ET_INLINE vint group_along(const compute_job *job, const int counts[3], const int first[3], int axis, int v)
{
    vint along = vint_load(job->groups + (ptrdiff_t)v * ET_LANES) + first[0];
    if (mask_all(vint_less(along, vint_splat(counts[0]))))
        return axis ? vint_splat(first[axis]) : along;
    for (int i = 0; i < axis; i++)
        along = quotient(along, vint_splat(counts[i])) + first[i + 1];
    return axis == 2 ? along : along - quotient(along, vint_splat(counts[axis])) * counts[axis];
}

ET_INLINE vint local_along(const compute_job *job, int axis, int v)
{
    return vint_load(job->local_ids[axis] + (ptrdiff_t)v * ET_LANES);
}

/* `first` is the batch's first workgroup. */
ET_INLINE vint builtin_input(const stage_worker *worker, int builtin, int axis, const int first[3], int v)
{
    const compute_job *job = worker->team->state;
    const int *size = worker->team->stage->bound->shader->workgroup,
              *counts = worker->team->stage->pipeline->workgroups;
    switch (builtin) {
    case SpvBuiltInLocalInvocationId:
        return local_along(job, axis, v);
    case SpvBuiltInWorkgroupId:
        return group_along(job, counts, first, axis, v);
    case SpvBuiltInGlobalInvocationId:
        return group_along(job, counts, first, axis, v) * size[axis] + local_along(job, axis, v);
    case SpvBuiltInLocalInvocationIndex:
        return (local_along(job, 2, v) * size[1] + local_along(job, 1, v)) * size[0] + local_along(job, 0, v);
    default:
        return vint_splat(counts[axis]);
    }
}

static void start_batch(stage_worker *worker, int batch)
{
    const et_stage_call *stage = worker->team->stage;
    const compute_job *job = worker->team->state;
    const et_shader_variables *inputs = &stage->bound->shader->inputs;
    const int *counts = stage->pipeline->workgroups, *size = stage->bound->shader->workgroup,
              first = batch * job->groups_a_batch,
              groups = et_min(job->groups_a_batch, job->group_count - first);
    const int place[3] = {first % counts[0], first / counts[0] % counts[1], first / counts[0] / counts[1]};
    job->first_invocations[worker->number] = first * job->group_size;
    for (int v = 0; v < job->vectors; v++)
        set_input(&worker->machine, stage->program->alive, v,
                  lane_exact(truth(
                      vint_less(vint_load(job->groups + (ptrdiff_t)v * ET_LANES), vint_splat(groups)))));
    for (const et_shader_variable *input = inputs->items; input < inputs->items + inputs->count; input++)
        for (int i = 0; i < et_variable_scalars(input); i++) {
            const et_register given = stage->program->inputs[input->first + i];
            lane *out = machine_register(&worker->machine, given).first;
            for (int v = 0; given.exists && v < job->vectors; v++)
                out[v] = lane_integers(builtin_input(worker, input->builtin, i % 3, place, v));
        }
    if (!ET_RANGE)
        memset(worker->machine.shared, 0,
               (size_t)groups * stage->program->shared_scalars * sizeof(et_shared_word));
    if (stage->trace) {
        const int x = stage->trace->x, y = stage->trace->y;
        worker->traced_lane = (y / size[1] * counts[0] + x / size[0] - first) * job->group_size +
                              y % size[1] * size[0] + x % size[0];
    }
}

static int batches_a_task(const compute_job *job)
{
    if (job->mode >= IN_ORDER)
        return job->end_batch - job->first_batch;
    return job->listed ? LISTED_BATCHES_A_TASK : BATCHES_A_TASK;
}

static void run_task(void *shared, int task, int number)
{
    stage_team *team = shared;
    stage_worker *worker = &team->workers[number];
    const compute_job *job = team->state;
    const int first = job->first_batch + task * batches_a_task(job),
              end = et_min(first + batches_a_task(job), job->end_batch);
    worker->machine.look_up = look_up_in_compute;
    worker->machine.store_image = store_image;
    worker->machine.shared_starts = job->shared_starts;
    ET_VARIANT(et_machine_start)(&worker->machine);
    worker->machine.vectors = job->vectors;
    for (int batch = first; batch < end && !job->has_conflict; batch++) {
        start_batch(worker, job->listed ? job->listed[batch] : batch);
        if (!ET_VARIANT(et_worker_run)(worker))
            return;
    }
}

/* Exact lanes take as many workgroups as fit. But which of two stores to a texel comes last depends on what
 * shares a batch, so a run in order has the batches of a run on ranges. Every variant forms the same ones,
 * since the count of steps depends on them too. */
static void form_batches(const et_stage_call *stage, compute_job *job)
{
    const int shared = (int)stage->program->shared_scalars, *counts = stage->pipeline->workgroups;
    const int narrowest = et_divide_up(job->group_size, ET_BATCH_UNIT) * ET_BATCH_UNIT;
    if (ET_RANGE || job->mode >= IN_ORDER)
        job->groups_a_batch = shared ? 1 : narrowest / job->group_size;
    else
        job->groups_a_batch =
            et_clamp(MAX_BATCH_SHARED / et_max(shared, 1), 1, stage->program->batch / job->group_size);
    job->vectors =
        et_divide_up(job->groups_a_batch * job->group_size, ET_BATCH_UNIT) * (ET_BATCH_UNIT / ET_LANES);
    for (int i = 0; i < stage->program->batch; i++)
        job->shared_starts[i] = et_min(job->groups[i], job->groups_a_batch - 1) * shared;
    job->end_batch = et_divide_up(job->group_count, job->groups_a_batch);
    if (stage->trace) {
        const int *size = stage->bound->shader->workgroup;
        job->first_batch =
            (stage->trace->y / size[1] * counts[0] + stage->trace->x / size[0]) / job->groups_a_batch;
        job->end_batch = job->first_batch + 1;
    }
}

/* Of the workgroups, those that a region overlaps. */
static et_rect groups_over(const et_stage_call *stage, et_rect region)
{
    const int *size = stage->bound->shader->workgroup, *counts = stage->pipeline->workgroups;
    return (et_rect){et_min(region.x0 / size[0], counts[0]), et_min(region.y0 / size[1], counts[1]),
                     et_min(et_divide_up(region.x1, size[0]), counts[0]),
                     et_min(et_divide_up(region.y1, size[1]), counts[1])};
}

static int by_number(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* Returns their count. */
static int list_batches(const et_stage_call *stage, const compute_job *job)
{
    size_t count = 0;
    for (int i = 0; i < stage->region_count; i++) {
        const et_rect groups = groups_over(stage, stage->regions[i]);
        for (int y = groups.y0; y < groups.y1; y++)
            for (int x = groups.x0; x < groups.x1; x++)
                job->listed[count++] = (y * stage->pipeline->workgroups[0] + x) / job->groups_a_batch;
    }
    qsort(job->listed, count, sizeof *job->listed, by_number);
    int distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (!distinct || job->listed[i] != job->listed[distinct - 1])
            job->listed[distinct++] = job->listed[i];
    return distinct;
}

/* A target that the shader never stores to keeps what it held. */
static bool is_target(const et_stage_call *stage, int resource)
{
    return stage->program->is_resource_written[resource] || stage->bound->resources[resource].over.image.data;
}

static void restore_part(const et_bound_resource *image, et_rect part)
{
    ET_VARIANT(et_restore_texels)
    (image->levels, &image->over, rect_clipped(part, image_rect(&image->levels[0].image)));
}

/* The texels of the workgroups from `first` up to `end`. */
static void restore_groups(const et_stage_call *stage, const et_bound_resource *image, int first, int end)
{
    const int *size = stage->bound->shader->workgroup, across = stage->pipeline->workgroups[0];
    for (int y = first / across; y * across < end; y++)
        restore_part(image, (et_rect){et_max(first - y * across, 0) * size[0], y * size[1],
                                      et_min(end - y * across, across) * size[0], (y + 1) * size[1]});
}

/* Every invocation that runs may load its texel, and a region may reach beyond the last workgroup. */
static void restore_image(const et_stage_call *stage, const compute_job *job, const et_bound_resource *image)
{
    if (!job->listed) {
        restore_part(image, image_rect(&image->levels[0].image));
        return;
    }
    for (int i = 0; i < stage->region_count; i++)
        restore_part(image, stage->regions[i]);
    for (int i = 0; i < job->end_batch; i++) {
        const int first = job->listed[i];
        while (i + 1 < job->end_batch && job->listed[i + 1] == job->listed[i] + 1)
            i++;
        restore_groups(stage, image, first * job->groups_a_batch,
                       et_min((job->listed[i] + 1) * job->groups_a_batch, job->group_count));
    }
}

static void run_dispatch(stage_team *team, dispatch_mode mode)
{
    const et_stage_call *stage = team->stage;
    compute_job *job = team->state;
    job->mode = mode;
    job->has_conflict = false;
    form_batches(stage, job);
    if (job->listed)
        job->end_batch = list_batches(stage, job);
    /* How far a run got before a conflict depends on the threads, so only the last one counts. */
    for (int i = 0; i < et_context_threads(stage->context); i++)
        team->workers[i].machine.steps = 0;
    const int resources = stage->bound->shader->resource_count, batches = job->end_batch - job->first_batch;
    for (int i = 0; i < resources; i++) {
        const et_bound_resource *image = &stage->bound->resources[i];
        if (is_target(stage, i))
            restore_image(stage, job, image);
        const size_t texels = (size_t)image->levels[0].image.width * (size_t)image->levels[0].image.height;
        int32_t *claims = (int32_t *)job->images[i].claims;
        for (size_t texel = 0; claims && texel < texels; texel++)
            claims[texel] = mode == KNOWING_WRITERS ? claims[texel] & ~IS_WRITTEN : UNCLAIMED;
    }
    et_parallel(stage->context, et_divide_up(batches, batches_a_task(job)),
                (double)batches * job->vectors * ET_LANES * stage->program->count, run_task, team);
    for (int i = 0; i < resources; i++)
        if (job->images[i].is_spoiled) {
            const et_slot *image = &stage->bound->resources[i].levels[0];
            ET_VARIANT(et_restore_texels)(image, &(et_slot){0}, image_rect(&image->image));
        }
}

static bool keeps_to_own_texels(const et_stage_call *stage)
{
    const bool is_flat = stage->bound->shader->workgroup[2] == 1 && stage->pipeline->workgroups[2] == 1;
    return is_flat && stage->program->keeps_to_own_texels;
}

/* Where the targets differ in size, nothing says whose pixels the regions count. */
static bool can_keep_to_regions(const et_stage_call *stage)
{
    const et_image *first = NULL;
    for (int i = 0; i < stage->bound->shader->resource_count; i++) {
        const et_image *image = &stage->bound->resources[i].levels[0].image;
        if (!is_target(stage, i))
            continue;
        first = first ? first : image;
        if (!et_same_size(et_image_size(first), et_image_size(image)))
            return false;
    }
    return stage->regions && !stage->trace && keeps_to_own_texels(stage);
}

static dispatch_mode first_mode(const et_stage_call *stage)
{
    if (stage->trace)
        return IN_ORDER;
    const bool takes_shortcuts = et_context_isa(stage->context) != ET_ISA_SCALAR;
    return takes_shortcuts && keeps_to_own_texels(stage) ? WITHOUT_CLAIMS : IN_PARALLEL;
}

static et_status make_room_for_list(const et_stage_call *stage, compute_job *job, et_error *error)
{
    size_t count = 1;
    for (int i = 0; i < stage->region_count; i++) {
        const et_rect groups = groups_over(stage, stage->regions[i]);
        count += (size_t)(groups.x1 - groups.x0) * (size_t)(groups.y1 - groups.y0);
    }
    job->listed = et_scratch(stage->context, count * sizeof *job->listed);
    return job->listed ? ET_OK : ET_OUT_OF_MEMORY(error);
}

static et_status prepare(const et_stage_call *stage, compute_job *job, et_error *error)
{
    const et_shader *shader = stage->bound->shader;
    const et_program *program = stage->program;
    const int *size = shader->workgroup, *counts = stage->pipeline->workgroups;
    const size_t batch = (size_t)program->batch;
    job->group_size = size[0] * size[1] * size[2];
    job->group_count = counts[0] * counts[1] * counts[2];
    job->images = et_scratch(stage->context, (size_t)(shader->resource_count + 1) * sizeof *job->images);
    job->groups = et_scratch(stage->context,
                             (5 * batch + (size_t)et_context_threads(stage->context)) * sizeof(int32_t));
    if (!job->images || !job->groups)
        return ET_OUT_OF_MEMORY(error);
    job->shared_starts = job->groups + 4 * batch;
    job->first_invocations = job->groups + 5 * batch;
    for (size_t axis = 0, stride = 1; axis < 3; stride *= (size_t)size[axis++]) {
        job->local_ids[axis] = job->groups + (axis + 1) * batch;
        for (size_t i = 0; i < batch; i++) {
            job->local_ids[axis][i] = (int32_t)(i / stride) % size[axis];
            job->groups[i] = (int32_t)i / job->group_size;
        }
    }
    for (int i = 0; i < shader->resource_count; i++) {
        const et_image *image = &stage->bound->resources[i].levels[0].image;
        job->images[i] = (storage_image){0};
        if (program->is_resource_written[i] && first_mode(stage) != WITHOUT_CLAIMS &&
            !(job->images[i].claims =
                  et_scratch(stage->context, (size_t)image->width * (size_t)image->height * sizeof(int32_t))))
            return ET_OUT_OF_MEMORY(error);
    }
    return ET_OK;
}

static et_status check_inputs(const et_stage_call *stage, et_error *error)
{
    const et_shader *shader = stage->bound->shader;
    for (const et_shader_variable *input = shader->inputs.items;
         input < shader->inputs.items + shader->inputs.count; input++) {
        const bool is_supported = input->builtin >= SpvBuiltInNumWorkgroups &&
                                  input->builtin <= SpvBuiltInLocalInvocationIndex &&
                                  input->builtin != SpvBuiltInWorkgroupSize;
        for (int i = 0; !is_supported && i < et_variable_scalars(input); i++)
            if (stage->program->inputs[input->first + i].exists)
                return ET_FAIL(error, ET_ERROR_UNSUPPORTED, "%s: the built-in input %s is not supported",
                               shader->name, et_builtin_name(input));
    }
    return ET_OK;
}

et_status ET_VARIANT(et_dispatch)(const et_stage_call *stage, et_error *error)
{
    const int *size = stage->bound->shader->workgroup, *counts = stage->pipeline->workgroups;
    ET_TRY(check_inputs(stage, error));
    if (stage->trace && (stage->trace->x / size[0] >= counts[0] || stage->trace->y / size[1] >= counts[1]))
        return ET_OK;
    compute_job job = {0};
    stage_team team;
    ET_TRY(prepare(stage, &job, error));
    if (can_keep_to_regions(stage))
        ET_TRY(make_room_for_list(stage, &job, error));
    ET_TRY(ET_VARIANT(et_team_form)(&team, stage, &job, error));
    run_dispatch(&team, first_mode(stage));
    if (job.has_conflict) {
        run_dispatch(&team, IN_ORDER);
        if (ET_RANGE)
            run_dispatch(&team, KNOWING_WRITERS);
    }
    return ET_VARIANT(et_team_status)(&team, error);
}
