# find_package(hip) defines these targets:
#   hip::host    for code that calls the API, with any C or C++ compiler
#   hip::device  for C++ sources that hold kernels, with hipcc as the C++ compiler

get_filename_component(hip_LIB_INSTALL_DIR "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
# The libraries are one or two folders below the prefix.
get_filename_component(HIP_PACKAGE_PREFIX_DIR "${hip_LIB_INSTALL_DIR}" DIRECTORY)
if(NOT EXISTS "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
  get_filename_component(HIP_PACKAGE_PREFIX_DIR "${HIP_PACKAGE_PREFIX_DIR}" DIRECTORY)
endif()

set(hip_INCLUDE_DIR "${HIP_PACKAGE_PREFIX_DIR}/include")
set(hip_INCLUDE_DIRS "${hip_INCLUDE_DIR}")
set(hip_BIN_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/bin")
set(hip_HIPCC_EXECUTABLE "${hip_BIN_INSTALL_DIR}/hipcc")
set(hip_HIPCONFIG_EXECUTABLE "${hip_BIN_INSTALL_DIR}/hipconfig")
set(hip_LIBRARIES hip::host hip::device)
set(hip_LIBRARY ${hip_LIBRARIES})
foreach(_hip_name INCLUDE_DIR INCLUDE_DIRS LIB_INSTALL_DIR BIN_INSTALL_DIR HIPCC_EXECUTABLE
                  HIPCONFIG_EXECUTABLE LIBRARIES LIBRARY)
  set(HIP_${_hip_name} "${hip_${_hip_name}}")
endforeach()
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)

if(NOT TARGET hip::host)
  add_library(hip::amdhip64 SHARED IMPORTED)
  set_target_properties(hip::amdhip64 PROPERTIES
    IMPORTED_LOCATION "${hip_LIB_INSTALL_DIR}/libamdhip64.so"
    INTERFACE_INCLUDE_DIRECTORIES "${hip_INCLUDE_DIR}"
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)

  add_library(hip::host INTERFACE IMPORTED)
  set_target_properties(hip::host PROPERTIES INTERFACE_LINK_LIBRARIES hip::amdhip64)

  # Any other compiler stops at this flag, whose name says why.
  add_library(hip::device INTERFACE IMPORTED)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_LINK_LIBRARIES hip::host
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:--requires-hipcc>")
endif()
