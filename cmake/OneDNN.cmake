# Defines backlash_onednn. oneDNN's own CMake package is not used: Debian's needs OpenCL's development files,
# and a build tree has none.

set(BACKLASH_ONEDNN "" CACHE PATH "A oneDNN install or build tree to use in place of the system's")

if(BACKLASH_ONEDNN)
    set(library_search PATHS ${BACKLASH_ONEDNN}
        PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE} src NO_DEFAULT_PATH)
    set(header_search PATHS ${BACKLASH_ONEDNN}/include NO_DEFAULT_PATH)
    # A build tree has only the generated headers; the others are with its sources.
    if(EXISTS ${BACKLASH_ONEDNN}/CMakeCache.txt)
        load_cache(${BACKLASH_ONEDNN} READ_WITH_PREFIX onednn_ CMAKE_HOME_DIRECTORY)
        list(INSERT header_search 2 ${onednn_CMAKE_HOME_DIRECTORY}/include)
    endif()
endif()
find_library(onednn_library dnnl ${library_search} NO_CACHE REQUIRED)
find_path(onednn_headers oneapi/dnnl/dnnl.hpp ${header_search} NO_CACHE REQUIRED)
find_path(onednn_generated_headers oneapi/dnnl/dnnl_version.h ${header_search} NO_CACHE REQUIRED)

file(READ ${onednn_generated_headers}/oneapi/dnnl/dnnl_version.h version_header)
foreach(part MAJOR MINOR)
    string(REGEX MATCH "#define DNNL_VERSION_${part} +([0-9]+)" matched "${version_header}")
    set(onednn_${part} ${CMAKE_MATCH_1})
endforeach()
if("${onednn_MAJOR}.${onednn_MINOR}" VERSION_LESS 2.3)
    message(FATAL_ERROR "${onednn_library} is oneDNN ${onednn_MAJOR}.${onednn_MINOR}; backlash needs 2.3 or later")
endif()

add_library(backlash_onednn INTERFACE)
target_include_directories(backlash_onednn SYSTEM INTERFACE ${onednn_generated_headers} ${onednn_headers})
target_link_libraries(backlash_onednn INTERFACE ${onednn_library})
# A prebuilt library may need a newer libstdc++ than the compiler's; it brings that one along at run time.
target_link_options(backlash_onednn INTERFACE LINKER:--allow-shlib-undefined)
