# For projects that do not enable the language HIP:
#
#   hip_add_executable(NAME [EXCLUDE_FROM_ALL] SOURCE... [HIPCC_OPTIONS FLAG...] [CLANG_OPTIONS FLAG...])
#   hip_add_library(NAME [STATIC|SHARED|MODULE] ...)
#   hip_include_directories(FOLDER...)
#   hip_reset_flags()
#
# hipcc compiles the sources that end in .cu or .hip or have the property HIP_SOURCE_PROPERTY_FORMAT,
# and links. It also gets HIP_HIPCC_FLAGS and HIP_CLANG_FLAGS, and their _<CONFIG> forms. Among the
# options, the name of a configuration in capitals keeps the flags after it to that configuration.

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

set(HIP_ROOT_DIR "${HIP_PACKAGE_PREFIX_DIR}")
set(HIP_CLANG_PATH "${HIP_CLANG_ROOT}/bin")

# Targets link in a language called HIP, which takes its conventions from C++.
if(NOT CMAKE_HIP_COMPILER_LOADED)
  foreach(_hip_name
      SHARED_LIBRARY_@_FLAGS SHARED_LIBRARY_CREATE_@_FLAGS SHARED_LIBRARY_SONAME_@_FLAG
      SHARED_LIBRARY_RUNTIME_@_FLAG SHARED_LIBRARY_RUNTIME_@_FLAG_SEP SHARED_LIBRARY_RPATH_LINK_@_FLAG
      SHARED_MODULE_@_FLAGS SHARED_MODULE_CREATE_@_FLAGS EXE_EXPORTS_@_FLAG EXECUTABLE_RUNTIME_@_FLAG
      EXECUTABLE_RUNTIME_@_FLAG_SEP EXECUTABLE_RPATH_LINK_@_FLAG
      @_LINKER_WRAPPER_FLAG @_LINKER_WRAPPER_FLAG_SEP @_ARCHIVE_CREATE @_ARCHIVE_APPEND @_ARCHIVE_FINISH)
    string(REPLACE "@" CXX _hip_model "CMAKE_${_hip_name}")
    string(REPLACE "@" HIP _hip_name "CMAKE_${_hip_name}")
    set(${_hip_name} "${${_hip_model}}")
  endforeach()
  set(CMAKE_HIP_LINK_EXECUTABLE
    "\"${HIP_HIPCC_EXECUTABLE}\" <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
  set(CMAKE_HIP_CREATE_SHARED_LIBRARY
    "\"${HIP_HIPCC_EXECUTABLE}\" -shared <LINK_FLAGS> <SONAME_FLAG><TARGET_SONAME> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
  set(CMAKE_HIP_CREATE_SHARED_MODULE "${CMAKE_HIP_CREATE_SHARED_LIBRARY}")
endif()

set(_hip_configurations ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE} Debug MinSizeRel Release RelWithDebInfo)
list(TRANSFORM _hip_configurations TOUPPER)
list(REMOVE_DUPLICATES _hip_configurations)

macro(hip_include_directories)
  list(APPEND _hip_include_directories ${ARGN})
endmacro()

macro(hip_reset_flags)
  foreach(_hip_name HIP_HIPCC_FLAGS HIP_CLANG_FLAGS HIP_NVCC_FLAGS)
    unset(${_hip_name})
    foreach(_hip_configuration IN LISTS _hip_configurations)
      unset(${_hip_name}_${_hip_configuration})
    endforeach()
  endforeach()
endmacro()

# The flags in the variables and the options of one kind, HIPCC or CLANG.
function(_hip_flags result kind)
  set(words ${HIP_${kind}_FLAGS})
  foreach(configuration IN LISTS _hip_configurations)
    list(APPEND words ${configuration} ${HIP_${kind}_FLAGS_${configuration}})
  endforeach()
  set(flags "")
  foreach(group words ARGN)
    set(condition 1)
    foreach(word IN LISTS ${group})
      if(word IN_LIST _hip_configurations)
        set(condition "$<CONFIG:${word}>")
      else()
        # One entry may hold several flags.
        separate_arguments(parts UNIX_COMMAND "${word}")
        list(TRANSFORM parts PREPEND "$<${condition}:")
        list(TRANSFORM parts APPEND ">")
        list(APPEND flags ${parts})
      endif()
    endforeach()
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(_hip_add_target command target)
  cmake_parse_arguments(given "" "" "HIPCC_OPTIONS;CLANG_OPTIONS;NVCC_OPTIONS" ${ARGN})
  _hip_flags(hipcc_flags HIPCC ${given_HIPCC_OPTIONS})
  _hip_flags(clang_flags CLANG ${given_CLANG_OPTIONS})
  set(flags ${hipcc_flags} ${clang_flags})
  foreach(folder IN LISTS _hip_include_directories)
    get_filename_component(folder "${folder}" ABSOLUTE)
    list(APPEND flags "-I${folder}")
  endforeach()
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")

  set(arguments "")
  foreach(argument IN LISTS given_UNPARSED_ARGUMENTS)
    get_source_file_property(marked "${argument}" HIP_SOURCE_PROPERTY_FORMAT)
    get_source_file_property(header "${argument}" HEADER_FILE_ONLY)
    if(header OR NOT (marked OR argument MATCHES "\\.(cu|hip)$"))
      list(APPEND arguments "${argument}")
      continue()
    endif()
    get_filename_component(source "${argument}" ABSOLUTE)
    get_filename_component(name "${argument}" NAME)
    # Sources in different folders may have one name.
    string(SHA1 place "${argument}")
    string(SUBSTRING "${place}" 0 8 place)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/$<CONFIG>")
    set(object "${folder}/${place}-${name}.o")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND "${HIP_HIPCC_EXECUTABLE}" ${flags}
        "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>" "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>"
        "$<$<BOOL:$<TARGET_PROPERTY:${target},POSITION_INDEPENDENT_CODE>>:-fPIC>"
        -MD -MF "${object}.d" -x hip -c "${source}" -o "${object}"
      DEPENDS "${source}"
      DEPFILE "${object}.d"
      COMMENT "Building HIP object for ${argument}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND arguments "${object}")
  endforeach()

  cmake_language(CALL ${command} ${target} ${arguments})
  get_target_property(type ${target} TYPE)
  # Properties leave the project free to use either form of target_link_libraries.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} "${hip_LIB_INSTALL_DIR}/libamdhip64.so")
  endforeach()
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE HIP)
  if(NOT CMAKE_HIP_ARCHITECTURES)
    set_property(TARGET ${target} PROPERTY HIP_ARCHITECTURES OFF)
  endif()
  if(type STREQUAL "STATIC_LIBRARY")
    # The archive may go into a program that the C++ compiler links.
    set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
  endif()
endfunction()

function(hip_add_executable)
  _hip_add_target(add_executable ${ARGN})
endfunction()

function(hip_add_library)
  _hip_add_target(add_library ${ARGN})
endfunction()

cmake_policy(POP)
