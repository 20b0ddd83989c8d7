cmake_minimum_required(VERSION 3.25)
project(backlash VERSION 0.1.0 LANGUAGES CXX)

option(BACKLASH_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
option(BACKLASH_WORKER_ONLY "Build only the worker, as --onednn does for another library" OFF)
option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Settings.cmake)
include(cmake/OneDNN.cmake)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.4)
pkg_check_modules(papi REQUIRED IMPORTED_TARGET papi)

add_subdirectory(records)
add_subdirectory(probes)
add_subdirectory(kernels)
if(BACKLASH_WORKER_ONLY)
    return()
endif()

find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
add_subdirectory(analyzers)
add_subdirectory(experiments)
add_subdirectory(reports)
add_subdirectory(cli)

# The programs find their files beside them; see probes/installation.hpp.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/backlash)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/suites ${PROJECT_BINARY_DIR}/share/backlash/suites SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/backlash/source SYMBOLIC)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
