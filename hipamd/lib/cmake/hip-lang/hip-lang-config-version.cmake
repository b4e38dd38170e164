include("${CMAKE_CURRENT_LIST_DIR}/../../../lib/cmake/hip/hip-config-version.cmake")
