# find_package(HIP), with this folder in CMAKE_MODULE_PATH: the targets of find_package(hip), and
# the commands in hip-commands.cmake.

include("${CMAKE_CURRENT_LIST_DIR}/hip-config.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/hip-commands.cmake")

set(HIP_VERSION "@HIP_VERSION@")
set(HIP_VERSION_STRING "${HIP_VERSION}")
string(REPLACE "." ";" _hip_parts "${HIP_VERSION}")
list(GET _hip_parts 0 HIP_VERSION_MAJOR)
list(GET _hip_parts 1 HIP_VERSION_MINOR)
list(GET _hip_parts 2 HIP_VERSION_PATCH)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(HIP REQUIRED_VARS HIP_ROOT_DIR HIP_HIPCC_EXECUTABLE VERSION_VAR HIP_VERSION)
