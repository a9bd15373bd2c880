# A sanitizer's own library must be loaded first.
injector = []
if get_option('b_sanitize') == 'none'
  injector += shared_module('fault_injector', 'fault_injector.cpp')
endif

parts = [
  'bad_input', 'commands', 'compatibility', 'edge_cases', 'everyday_files', 'everyday_images',
  'export', 'faults', 'finetune', 'generation', 'image_settings', 'manual', 'memory', 'models',
  'onnx_graphs', 'onnx_nodes', 'onnx_parameters', 'onnx_refusals', 'pretrained', 'published',
  'quantization', 'report', 'saving', 'signals', 'tokenize', 'transfer', 'transfer_application',
  'usage',
]
foreach part : parts
  pytest_suites += {'command_' + part: {
    'file': files('test_@0@.py'.format(part)),
    'env': {
      'NNTR': nntr_command.full_path(),
      'NNTR_FAULT_INJECTOR': injector.length() > 0 ? injector[0].full_path() : '',
      'NNTR_TOKENIZE_MANY': tokenize_many.full_path(),
    },
    'depends': [nntr_command, injector, manual, personalize, tokenize_many],
  }}
endforeach
