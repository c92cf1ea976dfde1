// sycl NAME: times a kernel from DPC++ and its headers. It prints what workloads.py does.
#include "workload.hpp"

#include <complex>
#include <functional>
#include <map>
#include <sycl/sycl.hpp>

constexpr size_t COUNT = 1 << 19, SIDE = 128, TILE = 16;
using Complex = std::complex<float>;

static void complex_product(sycl::queue &queue, const Complex *in, Complex *out)
{
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<Complex, 2> a({TILE, TILE}, handler), b({TILE, TILE}, handler);
        handler.parallel_for(sycl::nd_range<2>({SIDE, SIDE}, {TILE, TILE}),
                             [=](sycl::nd_item<2> item) {
                                 size_t i = item.get_global_id(0), j = item.get_global_id(1);
                                 size_t y = item.get_local_id(0), x = item.get_local_id(1);
                                 Complex sum = 0;
                                 for (size_t at = 0; at < SIDE; at += TILE) {
                                     a[y][x] = in[i * SIDE + at + x];
                                     b[y][x] = in[(SIDE + at + y) * SIDE + j];
                                     sycl::group_barrier(item.get_group());
                                     for (size_t k = 0; k < TILE; k++)
                                         sum += a[y][k] * b[k][x];
                                     sycl::group_barrier(item.get_group());
                                 }
                                 out[i * SIDE + j] = sum;
                             });
    });
}

int main(int, char **argv)
{
    using Shared = sycl::usm_allocator<float, sycl::usm::alloc::shared>;
    sycl::queue queue;
    std::vector<float> values = numbers<float>(COUNT);
    std::vector<float, Shared> input(values.begin(), values.end(), Shared(queue)),
        output(COUNT, Shared(queue));
    float *in = input.data(), *out = output.data();

    sycl::nd_range<1> groups(COUNT, 256);
    auto from_zero = sycl::property::reduction::initialize_to_identity();

    std::map<std::string, std::function<void()>> calls = {
        {"transform",
         [&] { queue.parallel_for(COUNT - 1, [=](size_t i) { out[i] = 1 - in[i] * in[i + 1]; }); }},
        {"reduction",
         [&] {
             queue.parallel_for(COUNT, sycl::reduction(out, sycl::maximum<>(), from_zero),
                                [=](size_t i, auto &most) { most.combine(-in[i]); });
         }},
        {"scan",
         [&] {
             queue.parallel_for(groups, [=](sycl::nd_item<1> item) {
                 size_t i = item.get_global_id(0);
                 out[i] = sycl::inclusive_scan_over_group(item.get_group(), in[i], sycl::plus<>());
             });
         }},
        {"complex", [&] { complex_product(queue, (Complex *)in, (Complex *)out); }},
    };
    time_calls(output, [&] {
        calls.at(argv[1])();
        queue.wait();
    });
}
