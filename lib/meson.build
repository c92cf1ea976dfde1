core_headers = pass_headers + files(
  'analysis/barriers.h',
  'analysis/calls.h',
  'analysis/cfg.h',
  'analysis/dominance.h',
  'analysis/effects.h',
  'analysis/flow.h',
  'analysis/folding.h',
  'analysis/layout.h',
  'analysis/lockstep.h',
  'analysis/loops.h',
  'analysis/pointers.h',
  'analysis/regions.h',
  'analysis/sources.h',
  'analysis/symbols.h',
  'analysis/uniformity.h',
  'api/rules.h',
  'ir/arena.h',
  'ir/builder.h',
  'ir/containers.h',
  'ir/edits.h',
  'ir/failure.h',
  'ir/globals.h',
  'ir/grammar.h',
  'ir/module.h',
  'ir/operands.h',
  'ir/reader.h',
  'ir/types.h',
  'transform/built_ins.h',
  'transform/chains.h',
  'transform/dead_loop.h',
  'transform/detours.h',
  'transform/funnel.h',
  'transform/hide.h',
  'transform/lower.h',
  'transform/parts.h',
  'transform/report.h',
  'transform/scalarize.h',
)
core_sources = pass_sources + files(
  'analysis/barriers.c',
  'analysis/calls.c',
  'analysis/cfg.c',
  'analysis/dominance.c',
  'analysis/effects.c',
  'analysis/flow.c',
  'analysis/folding.c',
  'analysis/layout.c',
  'analysis/lockstep.c',
  'analysis/loops.c',
  'analysis/pointers.c',
  'analysis/regions.c',
  'analysis/sources.c',
  'analysis/symbols.c',
  'analysis/uniformity.c',
  'api/legalize.c',
  'api/options.c',
  'api/rules.c',
  'api/targets.c',
  'ir/annotations.c',
  'ir/arena.c',
  'ir/builder.c',
  'ir/containers.c',
  'ir/edits.c',
  'ir/failure.c',
  'ir/globals.c',
  'ir/grammar.c',
  'ir/index.c',
  'ir/module.c',
  'ir/operands.c',
  'ir/reader.c',
  'ir/substitutes.c',
  'ir/types.c',
  'ir/writer.c',
  'transform/built_ins.c',
  'transform/chains.c',
  'transform/dead_loop.c',
  'transform/detours.c',
  'transform/funnel.c',
  'transform/hide.c',
  'transform/lower.c',
  'transform/parts.c',
  'transform/report.c',
  'transform/scalarize.c',
  'transform/scalarize_calls.c',
  'transform/scalarize_survey.c',
  'transform/scalarize_values.c',
)

# Headers and JSON only, so the build machine's copy serves any host.
spirv_includedir = get_option('spirv-headers')
if spirv_includedir == ''
  spirv_includedir = dependency('SPIRV-Headers', native: true).get_variable('includedir')
endif
spirv_files = []
foreach name : ['spirv.h', 'OpenCL.std.h']
  # Copied, so that a cross compiler is not shown the rest of that folder.
  spirv_files += fs.copyfile(spirv_includedir / 'spirv/unified1' / name)
endforeach
grammars = files(
  spirv_includedir / 'spirv/unified1/spirv.core.grammar.json',
  spirv_includedir / 'spirv/unified1/extinst.opencl.std.100.grammar.json',
)

generators = meson.project_source_root() / 'tools/generate'
generated = spirv_files + [
  custom_target(
    input: grammars,
    output: 'grammar.inc',
    command: [python, files(generators / 'grammar.py'), '@OUTPUT@', '@INPUT@'],
  ),
  custom_target(
    input: core_headers,
    output: 'prefix.h',
    command: [python, files(generators / 'prefix.py'), '@OUTPUT@', '@INPUT@'],
  ),
  custom_target(
    input: core_headers + core_sources + grammars + files(generators / 'grammar.py'),
    output: 'digest.h',
    command: [
      python,
      files(generators / 'digest.py'),
      '@OUTPUT@',
      cc.get_id() + cc.version() + host_machine.cpu_family(),
      '@INPUT@',
    ],
  ),
]
core_includes = [public_includes, pass_includes, include_directories('.')]

# gcc clears small structs with `rep stos`, which is slow to start.
core_args = cc.get_supported_arguments('-mstringop-strategy=libcall')
if get_option('default_library') != 'static'
  core_args += '-DSPVL_BUILDING_DLL'
endif

# The command and the layer carry their own copy, so that they need nothing else to be found.
core = static_library(
  'core',
  core_sources + generated,
  include_directories: core_includes,
  c_args: core_args,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
embedded_core = declare_dependency(link_with: core, include_directories: public_includes)

library_versions = {'version': meson.project_version(), 'soversion': '0'}
legalize = library(
  'spv-legalize',
  objects: core.extract_all_objects(recursive: false),
  kwargs: library_versions,
  install: true,
)
spv_legalize_dep = declare_dependency(link_with: legalize, include_directories: public_includes)
meson.override_dependency('spv-legalize', spv_legalize_dep)
pkgconfig.generate(legalize, description: 'Rewrites SPIR-V that OpenCL drivers mishandle')

subdir('drivers')
