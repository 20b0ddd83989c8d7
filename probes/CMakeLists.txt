# The profiler is the launcher's alone.
file(GLOB profiler CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} profiler/*.cpp)
file(GLOB preloaded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} preload/*.cpp)
backlash_library(probes ${preloaded} process/allocation_counter.cpp ${profiler})
target_link_libraries(backlash_probes
    PUBLIC backlash_records
    PRIVATE PkgConfig::dw PkgConfig::hwloc PkgConfig::papi Threads::Threads ${CMAKE_DL_LIBS})

# These measure the machine, so they are optimised even in a debug build.
set_source_files_properties(machine/denormals.cpp machine/vector_loops.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-math-errno;-fno-sanitize=all")

# Apart from the other probes, because it replaces malloc in whatever links it.
add_library(backlash_allocation_counter OBJECT process/allocation_counter.cpp)
target_link_libraries(backlash_allocation_counter PUBLIC backlash_probes PRIVATE backlash_settings)

add_library(backlash_profiler STATIC ${profiler})
target_link_libraries(backlash_profiler PUBLIC backlash_probes PRIVATE PkgConfig::dw PkgConfig::utf8proc)

# What `watch` and `profile` preload into a job. It is linked with libc alone, and the static libgcc for Arm's
# atomics, so that any use of the C++ runtime fails to link.
add_library(backlash-probe MODULE ${preloaded} process/float_mode.cpp process/heap.cpp profiler/python_stack.cpp)
target_link_libraries(backlash-probe PRIVATE backlash_settings c gcc ${CMAKE_DL_LIBS})
target_compile_options(backlash-probe PRIVATE
    -O2 -fno-exceptions -fno-sanitize=all -fvisibility=hidden -U_GLIBCXX_ASSERTIONS)
target_link_options(backlash-probe PRIVATE -nodefaultlibs -fno-sanitize=all LINKER:--no-undefined)
set_target_properties(backlash-probe PROPERTIES
    UNITY_BUILD OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/backlash)
