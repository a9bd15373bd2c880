cmake_minimum_required(VERSION 3.16)
project(consumer C CXX)

find_package(nntrainer 0.1 REQUIRED COMPONENTS static)

add_executable(own own.cpp)
target_link_libraries(own nntrainer::nntrainer)
add_executable(ccapi ccapi.cpp)
target_link_libraries(ccapi nntrainer::ccapi-ml-training)
add_executable(capi capi.c)
target_link_libraries(capi nntrainer::capi-ml-training)
add_executable(capi_static capi.c)
target_link_libraries(capi_static nntrainer::capi-ml-training-static)
