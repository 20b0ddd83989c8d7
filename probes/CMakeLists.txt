backlash_library(probes
    allocator.cpp counters.cpp denormals.cpp float_mode.cpp installation.cpp kernel_files.cpp limits.cpp load.cpp
    loaded_code.cpp placement.cpp system.cpp
    topology.cpp vector_loops.cpp)
target_link_libraries(backlash_probes
    PUBLIC backlash_records
    PRIVATE PkgConfig::hwloc PkgConfig::papi Threads::Threads ${CMAKE_DL_LIBS})

# These measure the machine, so they are optimised even in a debug build.
set_source_files_properties(denormals.cpp vector_loops.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-math-errno;-fno-sanitize=all")

# Apart from the other probes, because it replaces malloc in whatever links it.
add_library(backlash_allocation_counter OBJECT allocation_counter.cpp)
target_link_libraries(backlash_allocation_counter PUBLIC backlash_probes PRIVATE backlash_settings)
