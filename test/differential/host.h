/* Enough of OpenCL C for a C compiler to run a generated kernel. Work-items are coroutines that
 * take turns at each barrier. Included in front of the kernel; it writes the output buffer. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

typedef uint8_t uchar;
typedef uint16_t ushort;
typedef uint32_t uint;
typedef uint64_t ulong;
typedef float float4 __attribute__((vector_size(16)));
typedef uint uint2 __attribute__((vector_size(8)));
typedef uint uint4 __attribute__((vector_size(16)));
typedef short short2 __attribute__((vector_size(4)));

enum { GLOBAL_SIZE = 512, LOCAL_SIZE = 32, WORDS = 16384, STACK_SIZE = 1 << 18 };

static ucontext_t scheduler, items[LOCAL_SIZE];
static size_t group_id, local_id;
static int has_finished;

#define kernel static
#define global
#define local
#define constant const
#define SHARED static
#define VECTOR(type, ...) ((type){__VA_ARGS__})
#define get_global_id(dimension) (group_id * LOCAL_SIZE + local_id)
#define get_local_id(dimension) local_id
#define get_group_id(dimension) group_id
#define barrier(flags) swapcontext(&items[local_id], &scheduler)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define clamp(x, low, high) min(max(x, low), high)
#define abs(x) ((x) < 0 ? -(x) : (x))
#define mul_hi(a, b) ((uint)((ulong)(a) * (b) >> 32))
#define fma fmaf
#define fabs fabsf
#define vload2(index, base) \
    VECTOR(uint2, (base)[2 * (size_t)(index)], (base)[2 * (size_t)(index) + 1])
#define as_uint(x)   \
    (((union {       \
         float from; \
         uint to;    \
     }){x})          \
         .to)
#define as_float(x) \
    (((union {      \
         uint from; \
         float to;  \
     }){x})         \
         .to)

static void k(uint *out, const uint *in);

static _Alignas(128) uint host_out[WORDS], host_in[WORDS];

static void work_item(void)
{
    k(host_out, host_in);
    has_finished = 1;
}

int main(void)
{
    static char stacks[LOCAL_SIZE][STACK_SIZE];
    uint64_t state = 1;
    for (int i = 0; i < WORDS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        host_in[i] = (uint)(state >> 32);
    }
    for (group_id = 0; group_id < GLOBAL_SIZE / LOCAL_SIZE; group_id++) {
        for (int i = 0; i < LOCAL_SIZE; i++) {
            getcontext(&items[i]);
            items[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_SIZE};
            items[i].uc_link = &scheduler;
            makecontext(&items[i], work_item, 0);
        }
        /* All pass the same barriers, so all finish in the same turn. */
        for (has_finished = 0; !has_finished;) {
            for (local_id = 0; local_id < LOCAL_SIZE; local_id++)
                swapcontext(&scheduler, &items[local_id]);
        }
    }
    return fwrite(host_out, sizeof host_out, 1, stdout) != 1;
}
