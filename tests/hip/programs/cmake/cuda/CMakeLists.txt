# A CUDA project, for hipify to port.
cmake_minimum_required(VERSION 3.21)
project(ported LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -arch=sm_80 --extended-lambda")

add_library(scale STATIC scale.cu)
add_executable(program main.cu)
set_target_properties(scale program PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(program PRIVATE scale CUDA::cuda_driver)

add_custom_target(module ALL
  COMMAND ${CMAKE_CUDA_COMPILER} -fatbin ${CMAKE_CURRENT_SOURCE_DIR}/module.cu -o module.fatbin)
