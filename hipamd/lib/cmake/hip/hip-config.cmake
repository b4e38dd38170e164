# find_package(hip) defines these targets:
#   hip::host    for code that calls the API, with any C or C++ compiler
#   hip::device  for C++ sources that hold kernels, with hipcc or its clang++ as the C++ compiler

include("${CMAKE_CURRENT_LIST_DIR}/hip-targets.cmake")

# AMD's package brings these in, and projects rely on that.
include(CheckCXXCompilerFlag)
include(CMakeFindDependencyMacro)
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  find_package(Threads QUIET)
endif()

set(hip_INCLUDE_DIRS "${hip_INCLUDE_DIR}")
set(hip_HIPCC_EXECUTABLE "${hip_BIN_INSTALL_DIR}/hipcc")
set(hip_HIPCONFIG_EXECUTABLE "${hip_BIN_INSTALL_DIR}/hipconfig")
set(hip_LIBRARIES hip::host hip::device)
set(hip_LIBRARY ${hip_LIBRARIES})
foreach(_hip_name INCLUDE_DIR INCLUDE_DIRS LIB_INSTALL_DIR BIN_INSTALL_DIR HIPCC_EXECUTABLE
                  HIPCONFIG_EXECUTABLE LIBRARIES LIBRARY)
  set(HIP_${_hip_name} "${hip_${_hip_name}}")
endforeach()
set(HIP_PLATFORM amd)
set(HIP_CLANG_ROOT "${HIP_PACKAGE_PREFIX_DIR}/libexec/clr-rs/llvm")
if(NOT HIP_CXX_COMPILER)
  set(HIP_CXX_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
if(NOT DEFINED ROCM_PATH)
  set(ROCM_PATH "${HIP_PACKAGE_PREFIX_DIR}")
endif()
if(DEFINED AMDGPU_TARGETS AND NOT DEFINED GPU_TARGETS)
  set(GPU_TARGETS "${AMDGPU_TARGETS}")
endif()

if(NOT TARGET hip::host)
  _hip_import_runtime(hip)
  # Any other compiler stops at this flag, whose name says why.
  set_property(TARGET hip::device PROPERTY
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:--requires-hipcc>")
  foreach(_hip_name IN LISTS GPU_TARGETS)
    set_property(TARGET hip::device APPEND PROPERTY
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${_hip_name}>")
    set_property(TARGET hip::device APPEND PROPERTY
      INTERFACE_LINK_OPTIONS "$<$<LINK_LANG_AND_ID:CXX,Clang>:--offload-arch=${_hip_name}>")
  endforeach()
endif()

# find_package(HIP) comes here too, unless this folder is in CMAKE_MODULE_PATH.
if(CMAKE_FIND_PACKAGE_NAME STREQUAL "HIP")
  include("${CMAKE_CURRENT_LIST_DIR}/hip-commands.cmake")
endif()
