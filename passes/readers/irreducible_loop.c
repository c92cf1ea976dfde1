/* IGC and rusticl crash on some cycles that have several entries.
 * All edges to the entries go to one new header instead, which then switches to the right one. What
 * dominates one entry dominates them all, so only their phis have to move. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "rule.h"
#include "transform/detours.h"
#include "transform/hide.h"
#include "transform/report.h"

/* To the joins in a function's cycles. It bounds the size of the new phis, and how deep cycles can
 * nest: each has two entries with two edges. */
enum { MAX_EDGES = 256, MAX_NESTING = MAX_EDGES / 4 };

typedef struct Edge {
    const Block *source, *entry;
    Id detour;
} Edge;

typedef struct Cycle {
    Numbers entries;
    VECTOR(Edge) edges;
} Cycle;

static Numbers postorder(Module *m, Cfg *cfg)
{
    uint32_t *edges_taken = NEW(&m->scratch, uint32_t, cfg->count);
    bool *is_seen = NEW(&m->scratch, bool, cfg->count);
    Numbers order = {0}, path = {0};
    PUSH(&m->scratch, path, 0);
    while (path.count) {
        uint32_t block = path.items[path.count - 1];
        BlockList next = cfg->items[block].successors;
        is_seen[block] = true;
        if (edges_taken[block] == next.count)
            PUSH(&m->scratch, order, POP(path));
        else if (!is_seen[next.items[edges_taken[block]++]])
            PUSH(&m->scratch, path, next.items[edges_taken[block] - 1]);
    }
    return order;
}

/* Kosaraju's strongly connected components, of the graph without its back edges. By block: the
 * number of one block of its component, plus 1. */
static const uint32_t *find_components(Module *m, Cfg *cfg)
{
    uint32_t *components = NEW(&m->scratch, uint32_t, cfg->count);
    for (Numbers order = postorder(m, cfg), work = {0}; order.count;) {
        uint32_t root = POP(order);
        PUSH(&m->scratch, work, root);
        while (work.count) {
            uint32_t block = POP(work);
            if (components[block])
                continue;
            components[block] = root + 1;
            FOR_EACH (uint32_t, source, cfg->items[block].predecessors) {
                if (is_forward_edge(dominator_tree(m, cfg, FORWARDS), *source, block))
                    PUSH(&m->scratch, work, *source);
            }
        }
    }
    return components;
}

/* By component. One with a single entry is a single block. */
static Cycle *find_cycles(Module *m, Cfg *cfg)
{
    const uint32_t *components = find_components(m, cfg);
    Cycle *cycles = NEW(&m->scratch, Cycle, cfg->count + 1);
    for (uint32_t block = 0; block < cfg->count; block++) {
        bool is_entry = false;
        FOR_EACH (uint32_t, source, cfg->items[block].predecessors)
            is_entry |= is_forward_edge(dominator_tree(m, cfg, FORWARDS), *source, block) &&
                        components[*source] != components[block];
        if (is_entry)
            PUSH(&m->scratch, cycles[components[block]].entries, block);
    }
    return cycles;
}

static void divert_edges(Detours *detours, Cfg *cfg, Cycle *cycle, Id header)
{
    Module *m = detours->m;
    FOR_EACH (uint32_t, number, cycle->entries) {
        const Block *entry = &cfg->items[*number];
        FOR_EACH (uint32_t, from, entry->predecessors) {
            const Block *source = &cfg->items[*from];
            if (!is_forward_edge(dominator_tree(m, cfg, FORWARDS), *from, *number) ||
                find_detour(detours, source, label_id(entry)))
                continue;
            Edge edge = {source, entry, begin_detour(detours, source, label_id(entry))};
            EMIT_STATEMENT(m, SpvOpBranch, header);
            take_detours(detours, source);
            PUSH(&m->scratch, cycle->edges, edge);
        }
    }
}

static Id incoming_value(Module *m, const Inst *phi, const Block *source)
{
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        if (phi->arg[i + 1] == label_id(source))
            return phi->arg[i];
    }
    malformed(m, phi, "has no value for one of its predecessors");
}

/* The entry's phi keeps the values of its own back edges. */
static void move_phi(const Detours *detours, const Cycle *cycle, const Block *entry, Id header,
                     const Inst *phi)
{
    Module *m = detours->m;
    Id unused = unused_value(m, phi->type);
    Numbers moved = {0}, kept = {0};
    FOR_EACH (Edge, edge, cycle->edges) {
        PUSH(&m->scratch, moved,
             edge->entry == entry ? incoming_value(m, phi, edge->source) : unused);
        PUSH(&m->scratch, moved, edge->detour);
    }
    PUSH(&m->scratch, kept, emit_words(m, SpvOpPhi, phi->type, moved.items, moved.count));
    PUSH(&m->scratch, kept, header);
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        if (!find_detour(detours, &(Block){.label = def(m, phi->arg[i + 1])}, label_id(entry))) {
            PUSH(&m->scratch, kept, phi->arg[i]);
            PUSH(&m->scratch, kept, phi->arg[i + 1]);
        }
    }
    Cursor in_header = edits(m)->cursor;
    set_args(m, phi, kept.items, kept.count);
    edits(m)->cursor = in_header;
}

/* If the optimizer knew the selector, it would give each edge its old target again. */
static void switch_to_entry(Module *m, Cfg *cfg, const Cycle *cycle)
{
    Id type = int_type(m, 32);
    const Block *first = cycle->edges.items[0].entry, *last = first;
    uint32_t number = 0;
    Numbers numbers = {0}, operands = {0};
    PUSH(&m->scratch, operands, 0);
    PUSH(&m->scratch, operands, label_id(first));
    FOR_EACH (Edge, edge, cycle->edges) {
        if (edge->entry != last) {
            last = edge->entry;
            PUSH(&m->scratch, operands, ++number);
            PUSH(&m->scratch, operands, label_id(last));
        }
        PUSH(&m->scratch, numbers, constant(m, type, number));
        PUSH(&m->scratch, numbers, edge->detour);
    }
    Id selector = emit_words(m, SpvOpPhi, type, numbers.items, numbers.count);
    operands.items[0] = hide(m, function_of(m, cfg->items[0].label), selector);
    emit_statement_words(m, SpvOpSwitch, operands.items, operands.count);
}

static void add_header(Detours *detours, Cfg *cfg, Cycle *cycle)
{
    Module *m = detours->m;
    Id header = new_id(m);
    const Inst *first = cfg->items[cycle->entries.items[0]].label;
    divert_edges(detours, cfg, cycle, header);
    cursor_before(m, first);
    EMIT_STATEMENT(m, SpvOpLabel, header);
    FOR_EACH (uint32_t, number, cycle->entries) {
        const Block *entry = &cfg->items[*number];
        for (const Inst *phi = next_phi(m, entry->label); phi; phi = next_phi(m, phi))
            move_phi(detours, cycle, entry, header, phi);
    }
    switch_to_entry(m, cfg, cycle);
    report_rewrite(m, first);
}

/* With a barrier in it, PoCL would add more to the new loop, which work-items need not run alike.
 */
static const char *why_cycles_must_stay(Module *m, Cfg *cfg)
{
    uint32_t edges = 0;
    for (uint32_t number = 0; number < cfg->count; number++) {
        const Block *block = &cfg->items[number];
        if (!loop_tree(m, cfg)->irreducible[number])
            continue;
        edges += block->predecessors.count > 1 ? block->predecessors.count : 0;
        if (may_wait_in(m, block))
            return "a loop with several entries has a barrier";
    }
    return edges > MAX_EDGES ? "the loops with several entries have too many branches" : NULL;
}

static bool reduce_outermost_cycles(Module *m)
{
    Detours detours = detours_create(m);
    FOR_EACH_FUNCTION (function, m) {
        if (!may_run(m, function) || !is_irreducible(m, function) ||
            why_cycles_must_stay(m, cfg_of(m, function)))
            continue;
        Cfg *cfg = cfg_of(m, function);
        Cycle *cycles = find_cycles(m, cfg);
        for (uint32_t i = 1; i <= cfg->count; i++) {
            if (cycles[i].entries.count > 1)
                add_header(&detours, cfg, &cycles[i]);
        }
    }
    return commit(m);
}

/* A cycle inside another has entries of its own only once that one has its header. */
static void make_loops_reducible(Module *m)
{
    for (int depth = 0; depth < MAX_NESTING && reduce_outermost_cycles(m); depth++)
        arena_clear(&m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        if (!may_run(m, function) || !is_irreducible(m, function))
            continue;
        const char *reason = why_cycles_must_stay(m, cfg_of(m, function));
        report_left(m, function->begin, "%s", reason ? reason : "its loops are nested too deep");
    }
}

const Rule irreducible_loop_rule = {
    NAMED("irreducible-loop"),
    .run = make_loops_reducible,
    .summary = "give a loop with several entries one header",
    .explanation =
        "A goto or an optimizer can make a loop that is entered in several places. IGC and "
        "rusticl crash on some of those. The loop gets "
        "one header, which switches to the place where it was to be entered.",
    .effects = SPVL_CRASH,
    .symptom = "a crash in the build, in a kernel that jumps into a loop",
    .advice = "do not jump into a loop that has a barrier",
    .needs[INTEL_GPU] = {.evidence = "IGC 2.40 crashes"},
    .needs[RUSTICL] = {.evidence = "26.1 crashes"},
};
