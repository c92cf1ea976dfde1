# Each name is a source file and its header.
units = [
  'analysis/built_in_names',
  'analysis/calls',
  'analysis/cfg',
  'analysis/control_dependence',
  'analysis/dominance',
  'analysis/effects',
  'analysis/flow',
  'analysis/layout',
  'analysis/loops',
  'analysis/pointers',
  'analysis/sources',
  'analysis/symbols',
  'analysis/uniformity',
  'api/rules',
  'api/step',
  'ir/arena',
  'ir/builder',
  'ir/containers',
  'ir/control',
  'ir/edits',
  'ir/failure',
  'ir/features',
  'ir/globals',
  'ir/grammar',
  'ir/module',
  'ir/operands',
  'ir/reader',
  'ir/types',
  'transform/built_ins',
  'transform/chains',
  'transform/detours',
  'transform/hide',
  'transform/inlining',
  'transform/lower',
  'transform/report',
]
core_headers = pass_headers + files('ir/commit.h', 'rule.h')
core_sources = pass_sources + files(
  'api/legalize.c',
  'api/options.c',
  'api/targets.c',
  'ir/annotations.c',
  'ir/index.c',
  'ir/interfaces.c',
  'ir/settle.c',
  'ir/substitutes.c',
  'ir/writer.c',
)
foreach unit : units
  core_headers += files(unit + '.h')
  core_sources += files(unit + '.c')
endforeach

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
    output: ['grammar.inc', 'grammar_names.h'],
    command: [python, files(generators / 'grammar.py'), '@OUTPUT@', '@INPUT@'],
  ),
  custom_target(
    input: pipeline,
    output: 'pipeline.h',
    command: [python, files(generators / 'pipeline.py'), '@OUTPUT@', '@INPUT@'],
  ),
  custom_target(
    input: core_headers,
    output: 'prefix.h',
    command: [python, files(generators / 'prefix.py'), '@OUTPUT@', '@INPUT@'],
  ),
  custom_target(
    input: core_headers + core_sources + pipeline + grammars + files(generators / 'grammar.py'),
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
