# Sets `has`, which says for each optional part whether its option and the machine allow it. A part
# that is left out has a source in its place, which throws and names the option.

part_deps = {
  'csv': [
    cpp.find_library('csv', has_headers: 'csv.h', required: get_option('csv')), # has no .pc file
    dependency('libutf8proc', required: get_option('csv')),
  ],
  'images': [
    dependency('stb', include_type: 'system', required: get_option('images')),
    dependency('libexif', required: get_option('images')),
    dependency('libutf8proc', required: get_option('images')),
  ],
  'gzip': [dependency('zlib', required: get_option('gzip'))],
  'safetensors': [dependency('nlohmann_json', required: get_option('safetensors'))],
  'llm': [dependency('libpcre2-8', required: get_option('llm'))],
}
stand_ins = {
  'csv': files('../data/csv_absent.cpp'),
  'images': files('../data/images_absent.cpp'),
  'gzip': files('../data/unzip_absent.cpp'),
  'safetensors': files('../formats/safetensors_absent.cpp'),
}

has = {}
foreach part, deps : part_deps
  is_possible = get_option(part).require(
    part != 'llm' or (has['csv'] and has['safetensors']),
    error_message: 'it needs the options csv and safetensors',
  ).allowed()
  foreach dep : deps
    is_possible = is_possible and dep.found()
  endforeach
  has += {part: is_possible}
  if is_possible and part == 'safetensors'
    engine_header_deps += deps
  elif is_possible
    engine_deps += deps
  endif
  engine_sources += is_possible ? [] : stand_ins.get(part, [])
endforeach
