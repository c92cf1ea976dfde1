"""Generated OpenCL C as a SYCL kernel, so that DPC++ can be its producer."""

import re

PRELUDE = """#include <sycl/sycl.hpp>
namespace oneapi = sycl::ext::oneapi;
using uchar = unsigned char;
using float4 = float __attribute__((ext_vector_type(4)));
using uint2 = uint __attribute__((ext_vector_type(2)));
using short2 = short __attribute__((ext_vector_type(2)));
using sycl::clamp, sycl::max, sycl::min, sycl::mul_hi;
#define ITEM oneapi::this_work_item::get_nd_item<1>()
#define kernel extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(oneapi::experimental::nd_range_kernel<1>)
#define global
#define local
#define constant constexpr
#define SHARED
#define VECTOR(type, ...) (type{__VA_ARGS__})
#define get_global_id(dimension) ITEM.get_global_id(dimension)
#define get_local_id(dimension) ITEM.get_local_id(dimension)
#define get_group_id(dimension) ITEM.get_group(dimension)
#define barrier(flags) sycl::group_barrier(ITEM.get_group())
#define abs(x) sycl::abs(int(x))
#define fabs sycl::fabs
#define fma sycl::fma
#define vload2(index, base) VECTOR(uint2, (base)[2 * (index)], (base)[2 * (index) + 1])
#define as_uint sycl::bit_cast<uint>
#define as_float sycl::bit_cast<float>
"""


def from_opencl_c(source: str) -> str:
    allocation = r"auto &\2 = *oneapi::group_local_memory_for_overwrite<\1\3>(ITEM.get_group());"
    return PRELUDE + re.sub(r"SHARED (\w+) (\w+)(\[\d+\]);", allocation, source)
