/* PoCL runs the code between barriers as loops over work-items. To carry a value from one loop to
 * the next it would rather compute it again than save it, and it repeats loads too, by which time
 * the memory may have changed. It never repeats a volatile load. */
#include "analysis/calls.h"
#include "analysis/lockstep.h"
#include "analysis/loops.h"
#include "analysis/pointers.h"
#include "analysis/regions.h"
#include "analysis/sources.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

typedef struct Pinning {
    Module *m;
    const IdMap *divided;
    IdMap stored_in; /* by private variable: the region of its stores */
    IdMap crossed;   /* by node: the Memory that may have changed when it is computed again */
    IdMap unchanged; /* by load: the Memory that nothing writes after it */
    Numbers work, sources;

    const Function *function;
    Regions regions;
} Pinning;

enum { MANY_REGIONS = 1 };

static inline void cross(Pinning *p, Node node, Memory overwritten)
{
    Memory known = id_get(&p->crossed, node);
    if (overwritten & ANY_MEMORY & ~known && node != NO_MEMORY) {
        id_set(&p->crossed, node, known | (overwritten & ANY_MEMORY));
        PUSH(&p->m->scratch, p->work, node);
    }
}

static void cross_sources(Pinning *p, Node node, Memory overwritten)
{
    p->sources.count = 0;
    find_sources(p->m, node, &p->sources);
    FOR_EACH (Node, source, p->sources)
        cross(p, *source, overwritten);
}

/* ---- Values that are used in another region than their own ---- */

static void note_private_stores(Pinning *p, uint32_t block)
{
    Module *m = p->m;
    uint32_t region = p->regions.numbers[block];
    FOR_EACH_IN_BLOCK (inst, &p->regions.cfg->items[block]) {
        if (!(memory_written(m, inst) & PRIVATE_MEMORY) || op(inst) == SpvOpLifetimeStop)
            continue;
        for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
            const Inst *origin = def(m, pointer_origin(m, word(inst, i)));
            if (op(origin) == SpvOpVariable && origin->arg[0] == SpvStorageClassFunction) {
                uint32_t known = id_get(&p->stored_in, origin->id);
                bool is_alone = (!known || known == region) && !divides(p->divided, inst);
                id_set(&p->stored_in, origin->id, is_alone ? region : MANY_REGIONS);
            }
        }
    }
}

/* A variable that becomes a register carries its value from the store to the read. */
static void note_read(Pinning *p, Id pointer, uint32_t block, Memory written)
{
    Module *m = p->m;
    if (memory_behind(m, pointer) & PRIVATE_MEMORY &&
        id_get(&p->stored_in, pointer_origin(m, pointer)) != p->regions.numbers[block])
        cross(p, loaded_node(m, pointer), written);
}

/* `nearby` starts the run of code up to `inst` that is all in one region. */
static void note_operands(Pinning *p, const Inst *inst, uint32_t block, const Inst *nearby,
                          Memory written)
{
    Module *m = p->m;
    const Regions *r = &p->regions;
    bool is_cut = divides(p->divided, inst), is_plain = !is_cut && op(inst) != SpvOpPhi;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        const Inst *value = def(m, word(inst, i));
        if (!is_inside(p->function, value) || value == p->function->begin ||
            (is_plain && value >= nearby && value < inst) || !has_typed_result(value) ||
            op(value) == SpvOpVariable || word_kind(m, inst, i) == WORD_LITERAL)
            continue;
        uint32_t user = block;
        if (op(inst) == SpvOpPhi && i + 1 < word_count(inst))
            user = last_block_of(r->cfg, def(m, word(inst, i + 1)));
        if (is_cut)
            cross(p, id_node(m, value->id), ANY_MEMORY);
        else if (r->numbers[block_of(r->cfg, value)] != r->numbers[user])
            cross(p, id_node(m, value->id), written);
    }
}

static void note_crossings(Pinning *p, uint32_t block, const Inst *nearby)
{
    Memory written = p->regions.by_then[block];
    FOR_EACH_IN_BLOCK (inst, &p->regions.cfg->items[block]) {
        if ((written & ANY_MEMORY || divides(p->divided, inst)) && !is_inert(p->m, inst))
            note_operands(p, inst, block, nearby, written);
        if (op(inst) == SpvOpLoad) {
            note_read(p, inst->arg[0], block, written);
            id_set(&p->unchanged, inst->id, ANY_MEMORY & ~p->regions.from_here_on[block]);
        } else if (op(inst) == SpvOpCopyMemory || op(inst) == SpvOpCopyMemorySized) {
            note_read(p, word(inst, 2), block, written);
        }
        written |= memory_written(p->m, inst);
    }
}

/* The call from an entry point to its twin does nothing else. */
static bool has_callers(Module *m, const Function *function)
{
    return !is_kernel(m, function) && has_role(m, function, CALLED | UNSEEN_CALLERS);
}

static void find_crossings(Pinning *p, const Function *function)
{
    Id id = function->begin->id;
    bool shares_memory = id_get(waiting_functions(p->m), id) && has_callers(p->m, function);
    Regions r = p->regions = find_regions(p->m, function, shares_memory ? ANY_MEMORY : 0);
    p->function = function;

    bool has_read_at_risk = shares_memory;
    for (uint32_t block = 0; block < r.cfg->count; block++)
        has_read_at_risk |=
            r.from_here_on[block] & REGION_ENDS && r.from_here_on[block] & r.read[block];
    if (!has_read_at_risk)
        return;

    for (uint32_t block = 0; block < r.cfg->count; block++) {
        if (r.from_here_on[block] & PRIVATE_MEMORY)
            note_private_stores(p, block);
    }
    const Inst *nearby = function->begin;
    for (uint32_t block = 0; block < r.cfg->count; block++) {
        if (block && r.numbers[block] != r.numbers[block - 1])
            nearby = r.cfg->items[block].first;
        note_crossings(p, block, nearby);
    }
}

/* Computing a value again computes its operands again. */
static void spread_to_operands(Pinning *p)
{
    Module *m = p->m;
    while (p->work.count) {
        Node node = POP(p->work);
        Memory overwritten = id_get(&p->crossed, node);
        cross_sources(p, node, overwritten);

        const Inst *inst = node_inst(m, node);
        bool is_computed =
            is_pure_operation(inst) || op(inst) == SpvOpLoad || opencl_op(m, inst) != NOT_OPENCL;
        for (uint32_t i = 3; is_computed && i < word_count(inst); i++) {
            Id value = word(inst, i);
            if (!is_constant(m, value) && op(def(m, value)) != SpvOpVariable &&
                word_kind(m, inst, i) == WORD_ID)
                cross(p, id_node(m, value), overwritten);
        }
    }
}

/* ---- The reads among them ---- */

/* If the driver split the variable after all, a part that is read and never written would be left,
 * and PoCL crashes on that. A run-time offset keeps it whole. */
static Id keep_whole(Module *m, const Inst *user, Id pointer)
{
    Id zero =
        hidden_constant(m, function_of(m, user), constant(m, int_type(m, m->pointer_width), 0));
    cursor_before(m, user);
    Id bytes = cast_pointer(m, pointer, int_type(m, 8));
    return bitcast(m, type_of(m, pointer), binary(m, SpvOpPtrAccessChain, bytes, zero));
}

/* `pointer_at` is the word that names the source, and `mask_at` where memory operands start. */
static void pin(Module *m, const Inst *inst, uint32_t pointer_at, uint32_t mask_at,
                Memory overwritten)
{
    Id pointer = word(inst, pointer_at);
    uint32_t mask = mask_at < word_count(inst) ? word(inst, mask_at) : 0;
    if (!overwritten || mask & SpvMemoryAccessVolatileMask)
        return;
    overwritten &= memory_behind(m, pointer);
    bool is_private =
        overwritten & PRIVATE_MEMORY && id_get(variables_in_memory(m), pointer_origin(m, pointer));
    if (!is_private && !(overwritten & ~(Memory)PRIVATE_MEMORY))
        return;
    uint32_t *copy = edit_inst(m, inst, MAX(word_count(inst), mask_at + 1));
    copy[mask_at] = mask | SpvMemoryAccessVolatileMask;
    if (is_private)
        copy[pointer_at] = keep_whole(m, inst, pointer);
    report_rewrite(m, inst);
}

static bool has_regions(Module *m, const Function *function)
{
    if (id_get(waiting_functions(m), function->begin->id))
        return may_run(m, function);
    return lockstep_of(m, function).contents & LOOP_TOGETHER;
}

static void pin_loads_across_barriers(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    Pinning p = {m, divided_functions(m), empty, empty, .unchanged = empty};
    FOR_EACH_FUNCTION (function, m) {
        if (has_regions(m, function))
            find_crossings(&p, function);
    }
    if (!p.work.count)
        return;
    spread_to_operands(&p);

    FOR_EACH_OP (load, m, SpvOpLoad)
        pin(m, load, 3, 4,
            id_get(&p.crossed, id_node(m, load->id)) & ~id_get(&p.unchanged, load->id));
    /* The driver makes loads of a copy into a variable. */
    for (uint32_t opcode = SpvOpCopyMemory; opcode <= SpvOpCopyMemorySized; opcode++) {
        FOR_EACH_OP (copy, m, opcode)
            pin(m, copy, 2, opcode == SpvOpCopyMemory ? 3 : 4,
                id_get(&p.crossed, stored_node(m, word(copy, 1))));
    }
}

const Rule barrier_load_rule = {
    NAMED("barrier-load"),
    .run = pin_loads_across_barriers,
    .summary = "keep a load on its side of a barrier",
    .explanation = "PoCL repeats a load after a barrier rather than save its value, and so reads "
                   "data that has been overwritten since. A load is made volatile if its value "
                   "crosses a barrier and its memory may be written.",
    .needs[POCL] = {.evidence = "wrong results on 7.1", .link = POCL_SOURCE("WorkitemLoops.cc")},
};
