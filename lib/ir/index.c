/* The one scan that every module pays for: it checks framing, notes where each id is defined and
 * threads the instructions of each opcode into a list. */
#include "ir/reader.h"

#include <string.h>

enum { CHECKED_IDS = 4, FIRST_LINK = VENDOR_OPS + 1, MIN_FREE_LINKS = 16 };

/* The careful checks, for an instruction that the quick ones could not clear. */
static void check_inst(const Module *m, const Inst *inst)
{
    const OpInfo *info = opcode_info(op(inst));
    uint32_t at = offset_of(m, inst), length = word_count(inst);
    if (!length)
        malformed(m, inst, "has a word count of zero");
    if (length > m->size - at)
        malformed(m, inst, "runs past the end: the module is truncated");
    if (length < info->min_words)
        malformed(m, inst, "has too few operands");
    for (uint32_t i = 1; i <= info->leading_ids && i < length; i++) {
        if (word(inst, i) >= m->bound)
            malformed(m, inst, "has an id that is not below the module's id bound");
    }
    if (info->result_at && !word(inst, info->result_at))
        malformed(m, inst, "defines id 0");
    if (info->result_at && m->def_offsets[word(inst, info->result_at)])
        malformed(m, inst, "defines an id that is already defined");
}

/* Two ids to a 64-bit word, without branches: adding 2^31 - bound carries a bad one into its top
 * bit, unless that is set already. */
static bool any_id_out_of_bound(const uint32_t *operands, size_t count, uint32_t bound)
{
    static const uint64_t masks[CHECKED_IDS + 1][2] = {{0, 0},
                                                       {UINT32_MAX, 0},
                                                       {UINT64_MAX, 0},
                                                       {UINT64_MAX, UINT32_MAX},
                                                       {UINT64_MAX, UINT64_MAX}};
    const uint64_t top_bits = UINT64_C(0x8000000080000000),
                   bias = top_bits - pair_key(bound, bound);
    uint64_t first, second;
    memcpy(&first, operands, sizeof first);
    memcpy(&second, operands + 2, sizeof second);
    first &= masks[count][0];
    second &= masks[count][1];
    return (first | second | (first + bias) | (second + bias)) & top_bits;
}

static void reserve_links(Module *m, uint32_t capacity)
{
    m->links = reallocate(m->failure, m->links, capacity * sizeof *m->links);
    m->link_capacity = capacity;
}

/* The first links head the lists, so that adding to an empty one is no special case. */
typedef struct Lists {
    uint32_t count;
    uint32_t last[FIRST_LINK];
} Lists;

static inline void add_link(Link *links, uint32_t *last, uint32_t link, size_t at)
{
    links[link] = (Link){(uint32_t)at, 0};
    links[*last].next = link;
    *last = link;
}

/* Takes the instructions that start before `end`, until one needs a closer look. */
static size_t scan_quickly(Module *m, Lists *lists, size_t at, size_t end)
{
    const uint32_t *words = m->words;
    const uint32_t size = m->size, bound = m->bound;
    uint32_t *defs = m->def_offsets, link = lists->count;
    Link *links = m->links;
    for (uint32_t length; at < end; at += length) {
        uint32_t opcode = words[at] & SpvOpCodeMask;
        length = words[at] >> SpvWordCountShift;
        if (opcode >= CORE_OPCODES)
            break;
        const OpInfo *info = &core_opcodes[opcode];
        /* An instruction with no result defines id 0, which spares an unpredictable branch. */
        uint32_t result_mask = -(uint32_t)(info->result_at != 0);
        Id id = words[at + info->result_at] & result_mask;
        if (length < info->min_words || at + length > size ||
            any_id_out_of_bound(words + at + 1, MIN(info->leading_ids, length - 1), bound) ||
            defs[id] & result_mask)
            break;
        defs[id] = (uint32_t)at;
        add_link(links, &lists->last[opcode], link++, at);
    }
    lists->count = link;
    return at;
}

static size_t scan_carefully(Module *m, Lists *lists, size_t at)
{
    const Inst *inst = inst_at(m, (uint32_t)at);
    check_inst(m, inst);
    uint32_t result_at = opcode_info(op(inst))->result_at;
    if (result_at)
        m->def_offsets[word(inst, result_at)] = (uint32_t)at;
    add_link(m->links, &lists->last[MIN(op(inst), VENDOR_OPS)], lists->count++, at);
    return at + word_count(inst);
}

static void scan(Module *m)
{
    Lists lists;
    lists.count = FIRST_LINK;
    for (uint32_t list = 0; list < FIRST_LINK; list++) {
        lists.last[list] = list;
        m->links[list] = (Link){0};
    }
    m->def_offsets[0] = 1; /* so that defining id 0 looks like defining it again */
    for (size_t at = HEADER_WORDS; at < m->size;) {
        if (m->link_capacity - lists.count < MIN_FREE_LINKS)
            reserve_links(m, m->link_capacity + m->link_capacity / 2);
        size_t room = m->link_capacity - lists.count - 1;
        at = scan_quickly(m, &lists, at, MIN(at + room, m->size - CHECKED_IDS));
        if (at < m->size)
            at = scan_carefully(m, &lists, at);
    }
    m->def_offsets[0] = 0;
}

/* An opcode newer than our headers may define ids. They are the ones that nothing else defines. */
static void guess_unknown_results(Module *m)
{
    FOR_EACH_OP (inst, m, VENDOR_OPS) {
        for (uint32_t i = 1; !is_known_opcode(op(inst)) && i < MIN(word_count(inst), 3); i++) {
            Id id = word(inst, i);
            if (id && id < m->bound && !m->def_offsets[id]) {
                m->def_offsets[id] = offset_of(m, inst);
                break;
            }
        }
    }
}

static void find_functions(Module *m)
{
    uint32_t end = first_link(m, SpvOpFunctionEnd), last_end = 0;
    for (uint32_t begin = first_link(m, SpvOpFunction); begin; begin = m->links[begin].next) {
        if (begin < last_end)
            malformed(m, linked_inst(m, begin), "is inside another function");
        if (!end)
            malformed(m, linked_inst(m, begin), "has no OpFunctionEnd: the module is truncated");
        if (end < begin)
            break;
        uint32_t entry = begin;
        while (entry != end && op(linked_inst(m, entry)) != SpvOpLabel)
            entry++;
        PUSH(&m->version_arena, m->functions,
             (Function){linked_inst(m, begin), entry != end ? linked_inst(m, entry) : NULL,
                        linked_inst(m, end), entry, end});
        last_end = end;
        end = m->links[end].next;
    }
    if (end)
        malformed(m, linked_inst(m, end), "ends no function");
}

/* A module cut between two instructions is well framed, but misses something that it names. */
static void check_complete(const Module *m)
{
    if (!has_op(m, SpvOpMemoryModel))
        fail(m->failure, SPVL_MALFORMED, m->size, "no OpMemoryModel: is the module truncated?");
    bool has_use = has_op(m, SpvOpEntryPoint) || m->functions.count;
    FOR_EACH_OP (capability, m, SpvOpCapability)
        has_use |= word(capability, 1) == SpvCapabilityLinkage;
    if (!has_use)
        fail(m->failure, SPVL_MALFORMED, m->size,
             "no entry point or linkage: is the module truncated?");
    FOR_EACH_OP (entry, m, SpvOpEntryPoint) {
        if (op(def(m, word(entry, 2))) != SpvOpFunction)
            malformed(m, entry, "names a function that is missing: is the module truncated?");
    }
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        if (op(def(m, call->arg[0])) != SpvOpFunction)
            malformed(m, call, "calls a function that is missing: is the module truncated?");
    }
}

void index_module(Module *m)
{
    arena_clear(&m->edit_arena);
    memset(&m->cache, 0, sizeof m->cache);
    memset(&m->functions, 0, sizeof m->functions);
    m->recent_function = NULL;
    memset(&m->new_defs, 0, sizeof m->new_defs);

    m->bound = m->first_new_id = m->words[BOUND_WORD];
    m->def_offsets = reallocate(m->failure, m->def_offsets, m->bound * sizeof *m->def_offsets);
    memset(m->def_offsets, 0, m->bound * sizeof *m->def_offsets);
    if (!m->links)
        reserve_links(m, FIRST_LINK + m->size / 4 + MIN_FREE_LINKS);

    scan(m);
    guess_unknown_results(m);
    find_functions(m);
    check_complete(m);

    m->memory_model = linked_inst(m, first_link(m, SpvOpMemoryModel));
    m->pointer_width = word(m->memory_model, 1) == SpvAddressingModelPhysical32 ? 32 : 64;
    m->opencl_set = MAX_ID_BOUND;
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (!strcmp(string_at(m, import, 2), "OpenCL.std") && m->opencl_set == MAX_ID_BOUND)
            m->opencl_set = word(import, 1);
    }
}
