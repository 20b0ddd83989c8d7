# What every target of the project is compiled with.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Most of a small file's compile time goes into the standard headers and the records' templates. Compiling a
# folder's files together cuts a clean build, and clang-tidy, to a third. Names in anonymous namespaces must
# therefore differ within a folder.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# The time goes into oneDNN, and -O3 would only lengthen the build.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(backlash_settings INTERFACE)
target_compile_features(backlash_settings INTERFACE cxx_std_20)
target_include_directories(backlash_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(backlash_settings INTERFACE BACKLASH_VERSION="${PROJECT_VERSION}")
target_compile_options(backlash_settings INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    # Designated initialisers leave out members on purpose.
    -Wno-missing-field-initializers
    # GCC 12 sees these faults inside std::string and std::optional, where there are none.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
    $<$<BOOL:${BACKLASH_WARNINGS_AS_ERRORS}>:-Werror>)

# For code that never handles raw memory. A third of a sanitized build would go into checking its pointers, whose
# misuse AddressSanitizer sees too.
add_library(backlash_without_raw_memory INTERFACE)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(backlash_without_raw_memory INTERFACE
        -fno-sanitize=null,alignment,vptr,pointer-overflow,object-size
        --param=asan-instrumentation-with-call-threshold=0)
endif()

# One library for each folder, so that a use of a folder that it must not depend on fails to link. It has
# every source in the folder but those that follow its name.
function(backlash_library folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
    list(REMOVE_ITEM sources ${ARGN})
    add_library(backlash_${folder} STATIC ${sources})
    target_link_libraries(backlash_${folder} PUBLIC backlash_settings)
    # These wait for others, or leave the arithmetic to stats, so more optimisation would only lengthen the build.
    if(folder MATCHES "analyzers|cli|experiments|reports")
        target_compile_options(backlash_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()
    if(folder MATCHES "analyzers|cli|experiments|records|reports|store")
        target_link_libraries(backlash_${folder} PRIVATE backlash_without_raw_memory)
    endif()
endfunction()
