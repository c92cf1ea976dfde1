opencl_feature = get_option('opencl').require(is_linux)
level_zero_feature = get_option('level-zero').require(is_linux)
opencl = dependency('OpenCL', required: opencl_feature)
level_zero = dependency('libze_loader', required: level_zero_feature)

# Without the loader, for what must start on a machine that has none.
opencl_headers = declare_dependency(
  compile_args: [
    '-DCL_TARGET_OPENCL_VERSION=300',
    '-DCL_USE_DEPRECATED_OPENCL_1_1_APIS',
    '-DCL_USE_DEPRECATED_OPENCL_1_2_APIS',
  ],
  dependencies: opencl.partial_dependency(compile_args: true, includes: true),
)
driver_includes = include_directories('.')
handover_sources = files('handover.c', 'log.c')
opencl_context_sources = handover_sources + files('opencl_context.c', 'opencl_driver.c')
driver_settings = {'c_args': '-D_GNU_SOURCE', 'gnu_symbol_visibility': 'hidden', 'install': true}

# From OpenCL C to SPIR-V, for the layer and the command. It needs only libc until it is used.
if is_linux
  front_end = declare_dependency(
    link_with: static_library(
      'front-end',
      'front_end/build_options.c',
      'front_end/child.c',
      'front_end/front_end.c',
      'front_end/text.c',
      'front_end/tools.c',
      'front_end/trim.c',
      c_args: '-D_GNU_SOURCE',
      gnu_symbol_visibility: 'hidden',
      pic: true,
    ),
    include_directories: driver_includes,
    dependencies: dependency('threads'),
  )
endif

if opencl.found()
  opencl_wrapper = library(
    'spv-legalize-opencl',
    opencl_context_sources + files('opencl_wrapper.c'),
    dependencies: [spv_legalize_dep, opencl, opencl_headers],
    install_rpath: '$ORIGIN',
    kwargs: driver_settings + library_versions,
  )
  spv_legalize_opencl_dep = declare_dependency(
    link_with: opencl_wrapper,
    dependencies: [spv_legalize_dep, opencl],
  )
  meson.override_dependency('spv-legalize-opencl', spv_legalize_opencl_dep)
  install_headers('../../include/spv_legalize_opencl.h')
  pkgconfig.generate(
    opencl_wrapper,
    description: 'A clCreateProgramWithIL that legalizes its module',
    requires: [legalize, 'OpenCL'],
  )

  layer = shared_library(
    'spv-legalize-layer',
    opencl_context_sources + files(
      'layer/building.c',
      'layer/creation.c',
      'layer/dialect.c',
      'layer/entry.c',
      'layer/kernels.c',
      'layer/linking.c',
      'layer/macros.c',
      'layer/objects.c',
      'layer/plan.c',
      'layer/programs.c',
      'layer/queries.c',
      'layer/records.c',
      'layer/twin.c',
    ),
    dependencies: [embedded_core, opencl_headers, front_end],
    link_args: [
      '-Wl,--version-script=' + meson.current_source_dir() / 'layer.map',
      '-Wl,-Bsymbolic', # another layer has entry points of the same names
    ],
    link_depends: 'layer.map',
    kwargs: driver_settings,
  )
endif

if level_zero.found()
  level_zero_wrapper = library(
    'spv-legalize-level-zero',
    handover_sources + files('level_zero/module.c', 'level_zero/wrapper.c'),
    dependencies: [spv_legalize_dep, level_zero],
    install_rpath: '$ORIGIN',
    kwargs: driver_settings + library_versions,
  )
  level_zero_hook = shared_module(
    'spv-legalize-level-zero-hook',
    handover_sources + files(
      'level_zero/hook.c',
      'level_zero/library.c',
      'level_zero/module.c',
      'level_zero/static_tls.c',
    ),
    dependencies: [
      embedded_core,
      level_zero.partial_dependency(compile_args: true, includes: true),
    ],
    link_args: '-Wl,--exclude-libs=ALL',
    kwargs: driver_settings,
  )
  spv_legalize_level_zero_dep = declare_dependency(
    link_with: level_zero_wrapper,
    dependencies: [spv_legalize_dep, level_zero],
  )
  meson.override_dependency('spv-legalize-level-zero', spv_legalize_level_zero_dep)
  install_headers('../../include/spv_legalize_level_zero.h')
  pkgconfig.generate(
    level_zero_wrapper,
    description: 'A zeModuleCreate that legalizes its modules',
    requires: [legalize, 'libze_loader'],
  )
endif
