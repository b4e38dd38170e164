# The folders and targets of this installation, for all its packages.

get_filename_component(hip_LIB_INSTALL_DIR "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
# The libraries are one or two folders below the prefix.
get_filename_component(HIP_PACKAGE_PREFIX_DIR "${hip_LIB_INSTALL_DIR}" DIRECTORY)
if(NOT EXISTS "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
  get_filename_component(HIP_PACKAGE_PREFIX_DIR "${HIP_PACKAGE_PREFIX_DIR}" DIRECTORY)
endif()

set(hip_INCLUDE_DIR "${HIP_PACKAGE_PREFIX_DIR}/include")
set(hip_BIN_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/bin")
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)

function(_hip_import_library space name)
  if(NOT TARGET ${space}::${name})
    add_library(${space}::${name} SHARED IMPORTED)
    set_target_properties(${space}::${name} PROPERTIES
      IMPORTED_LOCATION "${hip_LIB_INSTALL_DIR}/lib${name}.so"
      INTERFACE_INCLUDE_DIRECTORIES "${hip_INCLUDE_DIR}"
      INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)
  endif()
endfunction()

function(_hip_import_runtime space)
  _hip_import_library(${space} amdhip64)
  add_library(${space}::host INTERFACE IMPORTED)
  set_target_properties(${space}::host PROPERTIES INTERFACE_LINK_LIBRARIES ${space}::amdhip64)
  add_library(${space}::device INTERFACE IMPORTED)
  set_target_properties(${space}::device PROPERTIES INTERFACE_LINK_LIBRARIES ${space}::host)
endfunction()
