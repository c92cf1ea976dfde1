add_languages('cpp', native: false)

# Only `meson test` builds these.
program_settings = {
  'build_by_default': false,
  'include_directories': [core_includes, launch_includes, include_directories('programs')],
}
gnu = ['-D_GNU_SOURCE']
launch = declare_dependency(
  sources: launch_sources,
  compile_args: gnu,
  dependencies: [opencl_headers, dependency('dl'), dependency('threads')],
)
watched_heap = declare_dependency(
  sources: 'programs/heap.c',
  link_args: '-Wl,--wrap=malloc,--wrap=realloc,--wrap=calloc,--wrap=free',
)

validator = declare_dependency(
  sources: 'programs/validator.c',
  dependencies: [spirv_tools, dependency('dl')],
)

# The core again under sanitizers, with each allocation on its own so that they can see it. The
# checked one also runs assertions, and has its program validate the module after each rule.
checked_args = ['-DCHUNK_SIZE=0', '-DSPVL_CHECKED']
cores = {}
foreach name, settings : {
  'checked': ['address,undefined', checked_args],
  'tsan': ['thread', ['-DCHUNK_SIZE=0']],
}
  flags = ['-fsanitize=' + settings[0], '-fno-sanitize-recover=all']
  sanitized = static_library(
    name,
    core_sources + generated,
    c_args: flags + settings[1] + ['-g', '-O1'],
    kwargs: program_settings,
  )
  cores += {
    name: declare_dependency(
      link_with: sanitized,
      compile_args: flags + settings[1],
      link_args: flags,
    ),
  }
endforeach

programs = [command, layer]
foreach name, parts : {
  'run-kernel': [['programs/run_kernel.c'], [launch]],
  'opencl-client': [
    ['programs/opencl_client.c', 'programs/pretend_driver.c'],
    [launch, spv_legalize_opencl_dep],
  ],
  'source-client': [['programs/source_client.c'], [launch, opencl]],
  'api-test': [['programs/api_test.c'], [embedded_core, watched_heap, launch]],
  'api-test-asan': [['programs/api_test.c'], [cores['checked'], watched_heap, launch]],
  'api-test-tsan': [['programs/api_test.c'], [cores['tsan'], watched_heap, launch]],
  'replay': [['programs/replay.c', 'fuzz/target.c'], [cores['checked'], validator]],
  'builder-test': [['programs/builder_test.c'], [cores['checked'], validator]],
}
  programs += executable(
    name,
    parts[0] + generated,
    dependencies: parts[1],
    kwargs: program_settings,
  )
endforeach

programs += executable(
  'spv-legalize-checked',
  command_sources + generated,
  c_args: command_args,
  dependencies: [cores['checked'], validator, opencl_headers, front_end],
  kwargs: program_settings,
)

programs += shared_module(
  'timer-layer',
  'programs/timer_layer.c',
  c_args: gnu,
  dependencies: opencl_headers,
  kwargs: program_settings,
)

if level_zero.found()
  programs += level_zero_hook
  programs += executable(
    'level-zero-client',
    'programs/level_zero_client.c',
    dependencies: [spv_legalize_level_zero_dep, dependency('threads')],
    kwargs: program_settings,
  )
  headers = level_zero.get_variable('includedir')
  tables = run_command(
    'grep',
    '-rhoE',
    '--include=ze*_ddi.h',
    '^ze[st]?Get[A-Za-z]+ProcAddrTable',
    headers,
    check: true,
  )
  filled = ['Global', 'Driver', 'Device', 'Context', 'Module']
  aliases = []
  foreach table : tables.stdout().split()
    if table.replace('zeGet', '').replace('ProcAddrTable', '') not in filled
      aliases += '-Wl,--defsym=@0@=empty_table'.format(table)
    endif
  endforeach
  programs += shared_module(
    'level-zero-driver',
    'programs/level_zero_driver.c',
    c_args: gnu,
    link_args: aliases,
    kwargs: program_settings,
  )
endif

if get_option('fuzzer')
  foreach name, flags : {
    'fuzzer': ['-fsanitize=fuzzer', '-fno-sanitize-recover=all'],
    'fuzz-coverage': ['-fsanitize=fuzzer', '-fprofile-instr-generate', '-fcoverage-mapping'],
  }
    executable(
      name,
      core_sources + generated + files('fuzz/mutator.c', 'fuzz/target.c'),
      c_args: flags + checked_args,
      link_args: flags,
      link_language: 'cpp',
      dependencies: validator,
      kwargs: program_settings,
    )
  endforeach
endif

test_environment = {
  'SPVL_BUILD': meson.project_build_root(),
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
}
# Every test_*.py in a suite's folder, at any depth, as a module's name.
find_modules = '''
import pathlib, sys
root = pathlib.Path(sys.argv[1])
for path in sorted(root.glob(sys.argv[2] + "/**/test_*.py")):
    print(".".join(path.relative_to(root).with_suffix("").parts))
'''
foreach suite : ['drivers', 'product', 'rules']
  modules = run_command(python, '-c', find_modules, meson.current_source_dir(), suite, check: true)
  foreach module : modules.stdout().split()
    test(
      module.split('.test_')[-1],
      python,
      args: [files('tap.py'), module],
      suite: suite,
      protocol: 'tap',
      env: test_environment,
      depends: programs,
      timeout: 1200,
    )
  endforeach
endforeach

benchmarks = meson.project_source_root() / 'tools/benchmark'
timers = [
  executable(
    'time-library',
    files(benchmarks / 'time_library.c', benchmarks / 'peer.cpp'),
    dependencies: [embedded_core, spirv_tools, watched_heap, launch],
    kwargs: program_settings,
  ),
  executable(
    'time-opencl',
    files(benchmarks / 'time_opencl.c'),
    dependencies: [spv_legalize_opencl_dep, launch],
    kwargs: program_settings,
  ),
]
foreach name : ['library', 'kernels', 'programs', 'gpu_code']
  benchmark(
    name,
    python,
    args: files(benchmarks / name + '.py'),
    env: test_environment,
    depends: programs + timers,
    verbose: true,
    timeout: 3600,
  )
endforeach
