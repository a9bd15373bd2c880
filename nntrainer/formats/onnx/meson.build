# The message classes are generated from ONNX's own definition, for protobuf's lite runtime. The
# ready-made libonnx_proto needs the full one, which every run would pay for with 2.7 MiB.
protobuf_dep = dependency('protobuf-lite', required: get_option('onnx'))
protoc = find_program('protoc', native: true, required: get_option('onnx'))
has_onnx = (protobuf_dep.found() and protoc.found()
            and cpp.has_header('onnx/onnx.proto', required: get_option('onnx')))
if not has_onnx
  engine_sources += files('absent.cpp', 'export/absent.cpp')
  subdir_done()
endif

onnx_messages = custom_target(
  output: ['onnx.pb.cc', 'onnx.pb.h'],
  command: [protoc, '--cpp_out=@OUTDIR@', 'onnx.proto',
            '--proto_path=' + protobuf_dep.get_variable('includedir') / 'onnx'],
)
# A library of its own keeps protobuf's flags from the rest of the engine.
engine_backends += static_library(
  'onnx_protobuf', onnx_messages, 'dynamo_notes.cpp', 'protobuf_reader.cpp', 'protobuf_writer.cpp',
  include_directories: root_include,
  dependencies: [fmt_dep, protobuf_dep],
  gnu_symbol_visibility: 'inlineshidden',
)
engine_deps += protobuf_dep.partial_dependency(link_args: true, links: true)

engine_sources += files(
  'assembly.cpp',
  'external_data.cpp',
  'file.cpp',
  'formulas.cpp',
  'import.cpp',
  'initializers.cpp',
  'inputs.cpp',
  'naming.cpp',
  'operators/arithmetic.cpp',
  'operators/attention.cpp',
  'operators/call.cpp',
  'operators/constants.cpp',
  'operators/convolutions.cpp',
  'operators/functions.cpp',
  'operators/indexing.cpp',
  'operators/normalization.cpp',
  'operators/operator.cpp',
  'operators/pooling.cpp',
  'operators/products.cpp',
  'operators/recurrent.cpp',
  'operators/reductions.cpp',
  'operators/resize.cpp',
  'operators/shapes.cpp',
  'operators/windows.cpp',
  'sharing.cpp',
  'terms/arithmetic.cpp',
  'terms/constants.cpp',
  'terms/dims.cpp',
  'terms/flows.cpp',
  'terms/network.cpp',
  'terms/products.cpp',
  'terms/views.cpp',
  'translation.cpp',
)
subdir('export')
