// What the workloads in C++ share.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

template <typename T> std::vector<T> numbers(size_t count)
{
    std::vector<T> values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = T(int(i * 2654435761U % 1009) - 504);
    return values;
}

// Prints the CPU seconds of the first call and of the best later one, and a checksum of the result.
template <typename Result, typename Call> void time_calls(const Result &result, Call call)
{
    std::vector<double> times;
    for (int i = 0; i < 20; i++) {
        std::clock_t start = std::clock();
        call();
        times.push_back(double(std::clock() - start) / CLOCKS_PER_SEC);
    }
    std::string_view bytes(reinterpret_cast<const char *>(result.data()),
                           result.size() * sizeof result[0]);
    std::printf("%g %g %zu\n", times[0], *std::min_element(times.begin() + 1, times.end()),
                std::hash<std::string_view>()(bytes));
}
