# A GitHub Actions job, on a runner that has spv-legalize and the drivers that you support.
check-kernels:
  runs-on: self-hosted
  steps:
    - uses: actions/checkout@v4
    - name: No OpenCL C kernel has a shape that Intel's drivers miscompile
      run: spv-legalize --check --strict --target=intel-cpu --target=intel-gpu --build-options=-cl-std=CL2.0 src/*.cl
    - name: The SPIR-V that we ship has no bad shape
      run: spv-legalize --check --strict kernels
    - name: It builds on each installed driver
      run: spv-legalize probe -o bug-reports kernels
