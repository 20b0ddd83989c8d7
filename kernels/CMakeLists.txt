# For another oneDNN, experiments/sides/onednn_worker.cpp compiles the same files, and has the worker load that.
file(GLOB adapter CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} adapter/*.cpp)
add_library(backlash-onednn SHARED ${adapter})
target_link_libraries(backlash-onednn PRIVATE backlash_settings backlash_onednn)
# A prebuilt oneDNN may need a newer libstdc++ than the compiler's; it brings that one along at run time.
target_link_options(backlash-onednn INTERFACE LINKER:--allow-shlib-undefined)

backlash_library(kernels bench_main.cpp worker_main.cpp ${adapter})
set_source_files_properties(training/update.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-fno-math-errno")
target_link_libraries(backlash_kernels PUBLIC backlash_probes backlash-onednn ${CMAKE_DL_LIBS})
# By flag and not by path, since a prebuilt oneDNN may bring the libgomp that is to be loaded.
target_compile_options(backlash_kernels PUBLIC ${OpenMP_CXX_FLAGS})
target_link_options(backlash_kernels PUBLIC ${OpenMP_CXX_FLAGS})

add_executable(backlash-worker worker_main.cpp)
target_link_libraries(backlash-worker PRIVATE backlash_kernels backlash_allocation_counter)
set_target_properties(backlash-worker backlash-onednn PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/backlash
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/backlash)

add_executable(backlash-bench bench_main.cpp)
target_link_libraries(backlash-bench
    PRIVATE backlash_kernels backlash_readers backlash_allocation_counter benchmark::benchmark)
