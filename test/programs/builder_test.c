/* builder-test STEP MODULE: runs one step of a checked build, and writes the module. The steps find
 * what they work on by its OpName. See product/test_builder.py. */
#include "api/step.h"
#include "ir/control.h"
#include "ir/features.h"
#include "ir/reader.h"
#include "support.h"
#include "transform/report.h"

static Id named(const Module *m, const char *name)
{
    FOR_EACH_OP (inst, m, SpvOpName) {
        if (!strcmp(string_at(m, inst, NAME_NAME), name))
            return word(inst, NAME_TARGET);
    }
    CHECK(!"a name is missing");
    return 0;
}

static const Inst *here(Module *m)
{
    const Inst *inst = def(m, named(m, "here"));
    cursor_before(m, inst);
    return inst;
}

/* ---- Control flow ---- */

static void split(Module *m)
{
    here(m);
    split_block(m);
}

/* Out of order, and with two cursors at one place. */
static void split_thrice(Module *m)
{
    const Inst *inst = here(m);
    cursor_before(m, next_inst(inst));
    split_block(m);
    cursor_after(m, inst);
    split_block(m);
    split(m);
}

static void split_and_edit_phi(Module *m)
{
    split(m);
    const Inst *phi = def(m, named(m, "phi"));
    set_args(m, phi, WORDS(named(m, "y"), phi->arg[1], phi->arg[2], phi->arg[3]));
}

/* sum + i if i is odd, sum + 100 if it is 2, and else sum. */
static Id add_by_cases(Module *m, Id sum, Id i)
{
    Id type = type_of(m, i), low_bit = binary_with(m, SpvOpBitwiseAnd, i, 1);
    If is_odd = push_if(m, compare(m, SpvOpIEqual, low_bit, constant(m, type, 1)));
    Id odd = binary(m, SpvOpIAdd, sum, i);
    push_else(m, &is_odd);
    If is_two = push_if(m, compare(m, SpvOpIEqual, i, constant(m, type, 2)));
    Id two = binary_with(m, SpvOpIAdd, sum, 100);
    pop_if(m, &is_two);
    Id even = if_phi(m, &is_two, two, sum);
    pop_if(m, &is_odd);
    return if_phi(m, &is_odd, odd, even);
}

/* Folds `step` over the numbers below `count`. */
static Id fold(Module *m, Id first, Id count, Id step(Module *m, Id sum, Id i))
{
    Id type = type_of(m, first), next_sum = promise(m, type), next_i = promise(m, type);
    NewLoop loop = push_loop(m);
    Id sum = loop_phi(m, &loop, first, next_sum);
    Id i = loop_phi(m, &loop, constant(m, type, 0), next_i);
    break_if(m, &loop, compare(m, SpvOpUGreaterThanEqual, i, count));
    Id result = step(m, sum, i);
    EMIT_AS(m, next_sum, SpvOpCopyObject, type, result);
    EMIT_AS(m, next_i, SpvOpIAdd, type, i, constant(m, type, 1));
    pop_loop(m, &loop);
    return sum;
}

static Id inner_loop(Module *m, Id sum, Id i)
{
    return fold(m, sum, i, add_by_cases);
}

static void nest(Module *m)
{
    const Inst *inst = here(m);
    replace_inst(m, inst, fold(m, constant(m, inst->type, 0), inst->arg[0], inner_loop));
}

/* ---- Globals ---- */

static void add_features(Module *m)
{
    for (int repeat = 0; repeat < 2; repeat++) {
        add_capability(m, SpvCapabilityKernel);
        /* Their numbers are the same modulo 64. */
        add_capability(m, SpvCapabilitySubgroupShuffleINTEL);
        add_capability(m, SpvCapabilityMatrix);
        add_extension(m, "SPV_INTEL_subgroups");
        add_extension(m, "SPV_KHR_expect_assume");
    }
    opencl_import(m);
}

static void drop_features(Module *m)
{
    for (int repeat = 0; repeat < 2; repeat++) {
        drop_capability(m, SpvCapabilityExpectAssumeKHR);
        drop_capability(m, SpvCapabilitySubgroupShuffleINTEL);
        drop_extension(m, "SPV_KHR_expect_assume");
        drop_extension(m, "SPV_INTEL_subgroups");
    }
}

/* Enough requests that the search gives way to the table. */
static void declare_high_opcodes(Module *m)
{
    add_capability(m, SpvCapabilityNamedBarrier);
    for (uint32_t i = 0; i < 200; i++) {
        declare_global(m, SpvOpTypeNamedBarrier, 0, NULL, 0);
        declare_global(m, OP_TYPE_UNTYPED_POINTER, 0, WORDS(SpvStorageClassFunction));
        declare_global(m, SpvOpSpecConstant, int_type(m, 32), WORDS(i % 100));
    }
}

static void remove_assumptions(Module *m)
{
    CHECK(has_op(m, SpvOpExpectKHR) && !has_op(m, SpvOpSubgroupShuffleINTEL));
    FOR_EACH_OP (inst, m, SpvOpAssumeTrueKHR)
        remove_inst(m, inst);
}

static void replace_old(Module *m)
{
    replace_global(m, named(m, "old"), named(m, "new"));
}

static void widen_old(Module *m)
{
    CHECK(replace_global(m, named(m, "old"), vector_type(m, int_type(m, 8), 4)));
}

static void load_copied_constants(Module *m)
{
    FOR_EACH_OP (inst, m, SpvOpCopyObject) {
        cursor_before(m, inst);
        replace_inst(m, inst, EMIT(m, SpvOpLoad, inst->type, constant_variable(m, inst->arg[0])));
    }
}

/* ---- Mistakes ---- */

static void remove_used_value(Module *m)
{
    remove_inst(m, here(m));
}

static void remove_and_commit(Module *m)
{
    remove_used_value(m);
    commit(m);
}

static void edit_twice(Module *m)
{
    edit_inst(m, here(m), word_count(here(m)));
    remove_inst(m, here(m));
}

static void change_type(Module *m)
{
    replace_inst(m, here(m), constant(m, int_type(m, 8), 0));
}

static void use_id_zero(Module *m)
{
    EMIT(m, SpvOpNot, here(m)->type, 0);
}

#define STEP(function)                       \
    {                                        \
        .name = #function, .run = (function) \
    }

static const Rule steps[] = {
    STEP(split),
    STEP(split_thrice),
    STEP(split_and_edit_phi),
    STEP(nest),
    STEP(add_features),
    STEP(drop_features),
    STEP(declare_high_opcodes),
    STEP(remove_assumptions),
    STEP(replace_old),
    STEP(widen_old),
    STEP(load_copied_constants),
    STEP(remove_used_value),
    STEP(remove_and_commit),
    STEP(edit_twice),
    STEP(change_type),
    STEP(use_id_zero),
};

int main(int argc, char **argv)
{
    static Failure failure;
    static Report report = {.arena.failure = &failure};
    static Module m = {.failure = &failure, .report = &report};
    if (setjmp(failure.exit)) {
        fprintf(stderr, "%s\n", failure.message);
        return 1;
    }
    CHECK(argc == 3);
    const Rule *step = steps;
    while (strcmp(step->name, argv[1]) != 0)
        CHECK(++step < steps + COUNT_OF(steps));

    Blob input = read_blob(argv[2]);
    read_module(&m, input.bytes, input.size);
    begin_steps(&m);
    run_rule(&m, step, true, NULL);
    CHECK(fwrite(m.words, sizeof *m.words, m.size, stdout) == m.size);
    module_free(&m);
    free(input.bytes);
    return 0;
}
