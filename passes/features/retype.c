#include "features/retype.h"
#include "analysis/calls.h"
#include "analysis/symbols.h"
#include "features/formulas.h"
#include "ir/operands.h"

bool only_moves(const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpTypeVector:
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
    case SpvOpTypePointer:
    case SpvOpTypeFunction:
    case SpvOpUndef:
    case SpvOpConstant:
    case SpvOpConstantNull:
    case SpvOpConstantComposite:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantComposite:
    case SpvOpVariable:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCopyObject:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
    case OP_POISON:
    case OP_FREEZE:
        return true;
    default:
        return false;
    }
}

void replace_retyped(Module *m, const Inst *inst, Id value)
{
    Inst *newest = edits(m)->cursor.newest;
    if (newest && newest->id == value)
        newest->type = inst->type;
    replace_inst(m, inst, view_as(m, inst->type, value));
}

/* The ids with one decoration, found once for each version. */
static const IdMap *decorated(Module *m, const SpvDecoration *decoration)
{
    if (!*cache_slot(m, decoration)) {
        IdMap *map = NEW(&m->version_arena, IdMap, 1);
        *map = find_decorated(m, &m->version_arena, *decoration, ANY_VALUE);
        *cache_slot(m, decoration) = map;
    }
    return *cache_slot(m, decoration);
}

bool is_saturated(Module *m, const Inst *conversion)
{
    static const SpvDecoration saturated = SpvDecorationSaturatedConversion;
    return id_get(decorated(m, &saturated), conversion->id);
}

uint32_t rounding_mode(Module *m, const Inst *conversion, uint32_t otherwise)
{
    static const SpvDecoration rounded = SpvDecorationFPRoundingMode;
    return decoration_operand(m, decorated(m, &rounded), conversion->id, otherwise);
}

void commit_merged_types(Module *m)
{
    commit(m);
    FOR_EACH_OP (cast, m, SpvOpBitcast) {
        if (type_of(m, cast->arg[0]) == cast->type && find_function(m, cast)) {
            cursor_before(m, cast);
            replace_inst(m, cast, cast->arg[0]);
        }
    }
    commit(m);
}

static bool mentions_old(const Module *m, const Retyping *r, const Inst *inst)
{
    if (is_a(inst, OP_PREAMBLE | OP_ANNOTATION) || is_inert(m, inst) || op(inst) == r->opcode)
        return false;
    for (uint32_t i = 1; i < word_count(inst); i++) {
        Id id = word(inst, i);
        if ((r->is_old(m, id) || r->is_old(m, type_of(m, id))) &&
            word_kind(m, inst, i) != WORD_LITERAL)
            return true;
    }
    return false;
}

/* A module with kernels is a whole program, though clang exports each function that is not static.
 * Readers take a function named spirv.* for an LLVM intrinsic, whose meaning depends on its types,
 * so that one loses its name. */
static bool change_signature(Module *m, const Function *function)
{
    Id id = function->begin->id;
    if (!function->entry || (linkage_of(m, id) != LINK_INTERNAL && !has_op(m, SpvOpEntryPoint)))
        return false;
    const char *name = name_of(m, id);
    if (starts_with(name, "spirv."))
        transfer_annotations(m, id, MOVE_ALL, 0);
    /* Its body does not do what that intrinsic does. */
    return !starts_with(name, "spirv.llvm_umul_with_overflow") || !has_role(m, function, CALLED);
}

static bool rewrite(Module *m, const Retyping *r, const Inst *inst)
{
    const Function *function = find_function(m, inst);
    bool is_signature = op(inst) == SpvOpFunction || op(inst) == SpvOpFunctionParameter;
    if (is_signature && function && !change_signature(m, function)) {
        report_left(m, inst, "the type is in a signature that other code depends on");
        return false;
    }
    cursor_before(m, inst);
    bool is_misplaced = !function && !is_a(inst, OP_TYPE | OP_CONSTANT) && !only_moves(inst);
    if (!is_misplaced && op(inst) != SpvOpSpecConstantOp && r->rewrite(m, inst))
        return true;
    report_left(m, inst, "this %s has no equivalent in the types that drivers have",
                opcode_info(op(inst))->name);
    return false;
}

static bool replace_types(Module *m, const Retyping *r, uint32_t opcode)
{
    FOR_EACH_OP (inst, m, opcode) {
        Id type = word(inst, TYPE_VECTOR_RESULT);
        if (!r->is_old(m, type))
            continue;
        if (find_function(m, inst))
            malformed(m, inst, "is inside a function");
        if (lane_count(m, type) - 1 >= MAX_LANES) {
            report_left(m, inst, "a vector has %u lanes", lane_count(m, type));
            return false;
        }
        if (!replace_global(m, type, r->new_type(m, type))) {
            report_left(m, inst, "an unknown instruction may use the type");
            return false;
        }
    }
    return true;
}

static bool keeps_layout(Module *m, const Retyping *r)
{
    IdMap holders = id_map(m, &m->scratch);
    for (uint32_t at = HEADER_WORDS; at < end_of_globals(m); at += word_count(inst_at(m, at))) {
        const Inst *inst = inst_at(m, at);
        if (op(inst) == SpvOpTypePointer && id_get(&holders, word(inst, TYPE_POINTER_TYPE))) {
            report_left(m, inst, "an array or a struct in memory holds a vector of the type");
            return false;
        }
        bool is_holder = op(inst) == SpvOpTypeArray || op(inst) == SpvOpTypeStruct;
        for (uint32_t i = TYPE_STRUCT_MEMBER_0_TYPE; is_holder && i < word_count(inst); i++) {
            Id member = word(inst, i);
            if (id_get(&holders, member) || (is_vector(m, member) && r->is_old(m, member)))
                id_set(&holders, word(inst, TYPE_STRUCT_RESULT), true);
        }
    }
    return true;
}

static bool rewrite_module(Module *m, const Retyping *r)
{
    if ((r->changes_vector_layout && !keeps_layout(m, r)) || !replace_types(m, r, r->opcode) ||
        !replace_types(m, r, SpvOpTypeVector))
        return false;
    for (uint32_t at = HEADER_WORDS; at < m->size; at += word_count(inst_at(m, at))) {
        if (mentions_old(m, r, inst_at(m, at)) && !rewrite(m, r, inst_at(m, at)))
            return false;
    }
    return true;
}

bool retype(Module *m, const Retyping *r)
{
    bool has_old = false;
    FOR_EACH_OP (inst, m, r->opcode)
        has_old |= r->is_old(m, word(inst, TYPE_INT_RESULT));
    if (!has_old)
        return true;
    if (!rewrite_module(m, r)) {
        discard_edits(m);
        return false;
    }
    report_rewrite(m, NULL);
    commit_merged_types(m);
    return true;
}
