test_programs += {
  'graph': files('executor_test.cpp', 'fusion_test.cpp', 'graph_test.cpp', 'occupancy_test.cpp',
                 'plan_test.cpp', 'poisoning_test.cpp', 'random_graph_test.cpp', 'gradients.cpp'),
}
