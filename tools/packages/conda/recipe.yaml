# rattler-build build --recipe tools/packages/conda
#
# Whoever publishes it gives the home page and their own account in the two variables below.
schema_version: 1

context:
  version: "0.2.0"

package:
  name: spv-legalize
  version: ${{ version }}

source:
  path: ../../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      meson setup build-conda ${MESON_ARGS} -Ddefault_library=shared -Dauto_features=enabled
      -Dlevel-zero=disabled -Dspirv-headers="${PREFIX}/include"
    - meson compile -C build-conda -j "${CPU_COUNT}"
    - meson install -C build-conda

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - meson >=1.0
    - ninja
    - pkg-config
    - python
  host:
    - ocl-icd >=2.3
    - opencl-headers
    - spirv-headers
    - spirv-tools
  run_exports:
    - ${{ pin_subpackage('spv-legalize', upper_bound='x') }}

tests:
  - package_contents:
      bin:
        - spv-legalize
      include:
        - spv_legalize.h
      files:
        - lib/libspv-legalize.so.0
        - lib/libspv-legalize-layer.so
  - script:
      - spv-legalize test/cases/negation/id-read-twice.spvasm --validate -o legal.spv
      - spv-legalize --check legal.spv
      - spv-legalize run -- true
    files:
      source:
        - test/cases/negation/id-read-twice.spvasm

about:
  homepage: ${{ env.get("SPVL_HOMEPAGE", default="https://example.org/") }}
  license: MIT
  license_file: LICENSE
  summary: Rewrites SPIR-V that OpenCL and Level Zero drivers mishandle
  description: |
    A library, a command and an OpenCL layer. They rewrite the shapes that drivers
    crash on, refuse or miscompile into equivalent safe ones.

extra:
  recipe-maintainers:
    - ${{ env.get("SPVL_MAINTAINER", default="unset") }}
