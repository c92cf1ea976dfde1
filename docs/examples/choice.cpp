// A SYCL kernel that Intel's CPU runtime gets wrong: see the rule invariant-choice.
#include <cstdio>
#include <sycl/sycl.hpp>

int main()
{
    constexpr unsigned count = 512;
    sycl::queue queue;
    auto *in = sycl::malloc_shared<unsigned>(count, queue);
    auto *weights = sycl::malloc_shared<unsigned>(count, queue);
    auto *powers = sycl::malloc_shared<unsigned>(count, queue);
    for (unsigned i = 0; i < count; i++)
        in[i] = i + 2;

    queue.parallel_for(sycl::nd_range<1>(count, 32), [=](sycl::nd_item<1> item) {
        size_t id = item.get_global_id(0);
        unsigned power = 1, weight = 4;
        for (unsigned round = 0; round <= in[0] % 3; round++) {
            power *= in[id];
            weight = item.get_local_id(0) & 2 ? 2 : weight;
        }
        weights[id] = in[id] + weight;
        powers[id] = power;
    });
    queue.wait();

    unsigned wrong = 0;
    for (unsigned i = 0; i < count; i++)
        wrong += weights[i] != in[i] + (i & 2 ? 2 : 4);
    std::printf("%u of %u wrong\n", wrong, count);
    return wrong != 0;
}
