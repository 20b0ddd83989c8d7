backlash_library(probes
    allocator.cpp counters.cpp denormals.cpp float_mode.cpp heap.cpp installation.cpp kernel_files.cpp limits.cpp load.cpp
    loaded_code.cpp placement.cpp system.cpp
    topology.cpp vector_loops.cpp
    job/job_sampler.cpp job/process_files.cpp job/shared_board.cpp)
target_link_libraries(backlash_probes
    PUBLIC backlash_records
    PRIVATE PkgConfig::hwloc PkgConfig::papi Threads::Threads ${CMAKE_DL_LIBS})

# These measure the machine, so they are optimised even in a debug build.
set_source_files_properties(denormals.cpp vector_loops.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-math-errno;-fno-sanitize=all")

# Apart from the other probes, because it replaces malloc in whatever links it.
add_library(backlash_allocation_counter OBJECT allocation_counter.cpp)
target_link_libraries(backlash_allocation_counter PUBLIC backlash_probes PRIVATE backlash_settings)

# What `watch` preloads into a job. It is linked with libc alone, so that any use of the C++ runtime fails to link.
if(NOT BACKLASH_WORKER_ONLY)
    add_library(backlash-probe MODULE job/preload.cpp float_mode.cpp heap.cpp)
    target_link_libraries(backlash-probe PRIVATE backlash_settings c ${CMAKE_DL_LIBS})
    target_compile_options(backlash-probe PRIVATE -O2 -fno-exceptions -fno-sanitize=all -fvisibility=hidden)
    target_link_options(backlash-probe PRIVATE -nodefaultlibs -fno-sanitize=all LINKER:--no-undefined)
    set_target_properties(backlash-probe PROPERTIES
        UNITY_BUILD OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/backlash)
endif()
