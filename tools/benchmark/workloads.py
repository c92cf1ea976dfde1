"""workloads.py NAME: times one call of Debian's CLBlast, clFFT or PyOpenCL on the first device.

Prints the CPU seconds of the first call, which builds the kernels, those of the best later one and a
checksum of the result. With no name it lists the names. Needs Debian's Python and PyOpenCL.
"""

import sys
import time
import zlib
from collections.abc import Callable
from ctypes import CDLL, Structure, byref, c_float, c_size_t, c_void_p
from functools import cache, partial
from typing import Any

import numpy
import pyopencl
from pyopencl import algorithm, array, bitonic_sort, clmath, clrandom, scan

Call = Callable[[], Any]  # returns the array that holds the result
COLUMN_MAJOR, PLAIN, TRANSPOSED, UPPER = 102, 111, 112, 121
ONE, ZERO = c_float(1), c_float(0)


class Complex(Structure):
    _fields_ = (("real", c_float), ("imaginary", c_float))


def numbers(queue: Any, count: int, kind: Any = numpy.float32) -> Any:
    return array.to_device(
        queue, numpy.random.default_rng(count).integers(-9, 9, count).astype(kind)
    )


def handle(value: Any) -> c_void_p:
    return c_void_p(value.int_ptr)


def clblast(routine: str, count: int, arguments: Callable[..., list[Any]], queue: Any) -> Call:
    """`arguments` gets two inputs and the output, each of `count` floats. A buffer stands for
    itself and an offset of 0."""
    function = getattr(CDLL("libclblast.so.1"), "CLBlast" + routine)
    buffers = [numbers(queue, count + extra) for extra in range(3)]
    words: list[Any] = []
    for word in arguments(*buffers):
        if isinstance(word, array.Array):
            words += [handle(word.data), c_size_t(0)]
        else:
            words.append(c_size_t(word) if isinstance(word, int) else word)

    def call() -> Any:
        assert not function(*words, byref(handle(queue)), None)
        return buffers[2]

    return call


def clfft(lengths: list[int], batch: int, queue: Any) -> Call:
    out_of_place, forward = 2, -1
    library, plan = CDLL("libclFFT.so.2"), c_size_t()
    count = 2 * batch * int(numpy.prod(lengths))
    source, target = numbers(queue, count), numbers(queue, count)
    sizes = (c_size_t * len(lengths))(*lengths)
    library.clfftSetup(None)
    library.clfftCreateDefaultPlan(byref(plan), handle(queue.context), len(lengths), sizes)
    library.clfftSetPlanBatchSize(plan, c_size_t(batch))
    library.clfftSetResultLocation(plan, out_of_place)

    def call() -> Any:
        buffers = [byref(handle(each.data)) for each in (source, target)]
        on_queue = [1, byref(handle(queue)), 0, None, None]
        assert not library.clfftEnqueueTransform(plan, forward, *on_queue, *buffers, None)
        return target

    return call


def on_array(
    make: Callable[[Any], Callable[[Any], Any]], count: int, kind: Any, queue: Any
) -> Call:
    """`make` gets the context, and counts as part of the first call."""
    data, made = numbers(queue, count, kind), cache(lambda: make(queue.context))
    return lambda: made()(data)


def prefix_sum(context: Any) -> Callable[[Any], Any]:
    kernel = scan.InclusiveScanKernel(context, numpy.int32, "a+b", neutral="0")
    return lambda data: kernel(data, array.empty_like(data))


def radix_sort(context: Any) -> Callable[[Any], Any]:
    sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    return lambda data: sort(data, key_bits=8)[0][0]


def bitonic(context: Any) -> Callable[[Any], Any]:
    sort = bitonic_sort.BitonicSort(context)
    return lambda data: sort(data.copy())[0]


def philox(context: Any) -> Callable[[Any], Any]:
    def fill(data: Any) -> Any:
        clrandom.PhiloxGenerator(context, seed=1).fill_normal(data)
        return data

    return fill


def positive_count(data: Any) -> Any:
    return algorithm.copy_if(data, "ary[i] > 0")[1]


N, BIG = 256, 1 << 20
MATRIX = [COLUMN_MAJOR, PLAIN, PLAIN, N, N, N]
C_ONE, C_ZERO = Complex(1, 0), Complex(0, 0)
BLAS: dict[str, tuple[int, Callable[..., list[Any]]]] = {
    "Sgemm": (N * N, lambda a, b, c: [*MATRIX, ONE, a, N, b, N, ZERO, c, N]),
    "Cgemm": (2 * N * N, lambda a, b, c: [*MATRIX, C_ONE, a, N, b, N, C_ZERO, c, N]),
    "Ssyrk": (N * N, lambda a, _, c: [COLUMN_MAJOR, UPPER, PLAIN, N, N, ONE, a, N, ZERO, c, N]),
    "Sgemv": (BIG, lambda a, b, c: [COLUMN_MAJOR, PLAIN, 1024, 1024, ONE, a, 1024, b, 1, ZERO, c, 1]),
    "Somatcopy": (BIG, lambda a, _, c: [COLUMN_MAJOR, TRANSPOSED, 1024, 1024, ONE, a, 1024, c, 1024]),
    "Sdot": (BIG, lambda a, b, c: [BIG, c, a, 1, b, 1]),
    "iSamax": (BIG, lambda a, _, c: [BIG, c, a, 1]),
    "Shad": (BIG, lambda a, b, c: [BIG, ONE, a, 1, b, 1, ZERO, c, 1]),
}  # fmt: skip
WORKLOADS: dict[str, Callable[[Any], Call]] = {
    **{f"CLBlast {name}": partial(clblast, name, *rest) for name, rest in BLAS.items()},
    "clFFT 64": partial(clfft, [64], 4096),
    "clFFT 1000": partial(clfft, [1000], 256),
    "clFFT 256x256": partial(clfft, [256, 256], 4),
    "PyOpenCL scan": partial(on_array, prefix_sum, BIG, numpy.int32),
    "PyOpenCL radix sort": partial(on_array, radix_sort, BIG // 8, numpy.int32),
    "PyOpenCL bitonic sort": partial(on_array, bitonic, BIG // 16, numpy.float32),
    "PyOpenCL copy_if": partial(on_array, lambda _: positive_count, BIG, numpy.int32),
    "PyOpenCL sum": partial(on_array, lambda _: array.sum, BIG, numpy.float32),
    "PyOpenCL tanh": partial(on_array, lambda _: clmath.tanh, BIG, numpy.float32),
    "PyOpenCL random": partial(on_array, philox, BIG // 16, numpy.float32),
}


def main(name: str) -> None:
    context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
    queue = pyopencl.CommandQueue(context)
    call, times = WORKLOADS[name](queue), []
    for _ in range(20):
        start = time.process_time()
        result = call()
        queue.finish()
        times.append(time.process_time() - start)
    print(times[0], min(times[1:]), zlib.crc32(result.get().tobytes()))


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else print(*WORKLOADS, sep="\n")
