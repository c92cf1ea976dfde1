// vkfft LENGTH ROWS BATCH: times a transform of Debian's VkFFT. It prints what workloads.py does.
#define VKFFT_BACKEND 3
#define CL_TARGET_OPENCL_VERSION 120
#include "workload.hpp"

#include <vkFFT.h>

int main(int, char **argv)
{
    uint64_t length = std::stoul(argv[1]), rows = std::stoul(argv[2]), batch = std::stoul(argv[3]);
    std::vector<float> data = numbers<float>(2 * length * rows * batch);
    uint64_t size = data.size() * sizeof(float);

    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem buffer = clCreateBuffer(context, 0, size, nullptr, nullptr);

    VkFFTConfiguration configuration = {};
    configuration.FFTdim = rows > 1 ? 2 : 1;
    configuration.size[0] = length;
    configuration.size[1] = rows;
    configuration.numberBatches = batch;
    configuration.platform = &platform;
    configuration.device = &device;
    configuration.context = &context;
    configuration.buffer = &buffer;
    configuration.bufferSize = &size;
    VkFFTLaunchParams launch = {};
    launch.commandQueue = &queue;

    VkFFTApplication plan = {};
    bool is_built = false;
    std::vector<float> result(data.size());
    time_calls(result, [&] {
        if (!std::exchange(is_built, true) && initializeVkFFT(&plan, configuration))
            std::abort();
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, data.data(), 0, nullptr, nullptr);
        VkFFTAppend(&plan, -1, &launch);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, result.data(), 0, nullptr, nullptr);
    });
}
