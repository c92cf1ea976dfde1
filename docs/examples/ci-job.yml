# A GitHub Actions job, on a runner that has spv-legalize, after the step that builds kernels/.
check-kernels:
  runs-on: self-hosted
  steps:
    - name: No kernel has a shape that Intel's drivers mishandle
      run: spv-legalize --check --strict --target=intel-cpu --target=intel-gpu kernels
