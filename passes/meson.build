pass_includes = include_directories('.')
pipeline = files('pipeline.txt')

pass_sources = []
foreach line : fs.read('pipeline.txt').strip().split('\n')
  if not line.startswith('#')
    pass_sources += files(line.split()[0].replace('-', '_') + '.c')
  endif
endforeach

# What the rules of one family share. Each name is a source file and its header.
pass_headers = []
foreach unit : [
  'aggregates/parts',
  'aggregates/scalarize',
  'aggregates/signatures',
  'aggregates/survey',
  'aggregates/values',
  'hints/dropping',
  'features/atomics',
  'features/declarations',
  'features/dots',
  'features/formulas',
  'features/masks',
  'features/packing',
  'features/pairs',
  'features/promotion',
  'features/retype',
  'features/small_floats',
  'features/split',
  'features/untyped_uses',
  'features/untyped_values',
  'features/widen',
  'intel_cpu/folding',
  'intel_cpu/id_tests',
  'intel_cpu/joins',
  'intel_cpu/outcomes',
  'intel_cpu/scalar',
  'intel_cpu/variance',
  'intel_gpu/byte_arrays',
  'pocl/cbs',
  'pocl/gates',
  'pocl/lifetimes',
  'pocl/pins',
  'pocl/safe_shapes',
  'pocl/steering',
  'pocl/survey',
  'pocl/unset_variables',
]
  pass_headers += files(unit + '.h')
  pass_sources += files(unit + '.c')
endforeach
