backlash_library(kernels bench_main.cpp worker_main.cpp)
set_source_files_properties(training/update.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-fno-math-errno")
target_link_libraries(backlash_kernels PUBLIC backlash_probes backlash_onednn ${CMAKE_DL_LIBS})
# By flag and not by path, since a prebuilt oneDNN may bring the libgomp that is to be loaded.
target_compile_options(backlash_kernels PUBLIC ${OpenMP_CXX_FLAGS})
target_link_options(backlash_kernels PUBLIC ${OpenMP_CXX_FLAGS})

add_executable(backlash-worker worker_main.cpp)
target_link_libraries(backlash-worker PRIVATE backlash_kernels backlash_allocation_counter)
set_target_properties(backlash-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/backlash)

if(NOT BACKLASH_WORKER_ONLY)
    find_package(benchmark REQUIRED)
    add_executable(backlash-bench bench_main.cpp)
    target_link_libraries(backlash-bench
        PRIVATE backlash_kernels backlash_readers backlash_allocation_counter benchmark::benchmark)
endif()
