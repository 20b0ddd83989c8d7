find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Beside bin/, so that the tests find the worker and the suites as the programs do.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

function(backlash_test_program folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    add_executable(${folder}_test ${sources})
    target_link_libraries(${folder}_test PRIVATE GTest::gmock_main backlash_without_raw_memory ${ARGN})
    # For a short build; the libraries do the work.
    target_compile_options(${folder}_test PRIVATE $<$<CONFIG:Release>:-O0>)
endfunction()

# The tests that look at how threads fare need the machine to themselves. The others share it, and so
# must not spin.
set(alone Program.*:Servers.*:Watching.*:WatchingInside.Proving*:Soaking.*:PairedSoaking.*:LongRun.*:Worker.*:Compare.TheRealLibrary*:Explaining.Replay*)

add_custom_target(test_programs)

# One program for each folder, linked with that folder's library and little else.
function(backlash_test folder)
    backlash_test_program(${folder} backlash_${folder} ${ARGN})
    add_dependencies(test_programs ${folder}_test)
    set(discovery TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
    gtest_discover_tests(${folder}_test ${discovery} TEST_FILTER ${alone} PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
    gtest_discover_tests(${folder}_test ${discovery} TEST_FILTER -${alone}
        PROPERTIES TIMEOUT 600 ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

backlash_test(cases rapidcheck)
backlash_test(records rapidcheck)
backlash_test(stats)
backlash_test(readers)
target_compile_definitions(readers_test PRIVATE SUITES="${PROJECT_SOURCE_DIR}/suites")
backlash_test(store)
backlash_test(probes backlash_allocation_counter backlash_profiler)
backlash_test(kernels backlash_allocation_counter)
target_sources(kernels_test PRIVATE kernels/reference.cpp)
backlash_test(analyzers backlash_reports)
backlash_test(experiments)
backlash_test(reports)
backlash_test(cli)
add_dependencies(experiments_test backlash-worker)
add_dependencies(cli_test backlash backlash-bench manual transpose_worker)

# It needs a cluster, so `./dev test-slurm` runs it, and ctest does not.
backlash_test_program(slurm backlash_experiments)
add_dependencies(slurm_test backlash)

# Stands in for a debug build of oneDNN when it is preloaded: it has the function whose code is inspected.
add_library(unoptimised SHARED support/unoptimised.cpp)
target_compile_options(unoptimised PRIVATE -O0)
target_link_libraries(probes_test PRIVATE unoptimised)
target_compile_definitions(cli_test PRIVATE
    UNOPTIMISED_LIBRARY="$<TARGET_FILE:unoptimised>" ONEDNN_LIBRARY="${onednn_library}"
    SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
    ONEDNN_HEADERS="${onednn_headers}" EXAMPLE_WORKER="$<TARGET_FILE:transpose_worker>")
add_dependencies(cli_test unoptimised)

add_library(own_openmp SHARED support/own_openmp.cpp)
target_link_libraries(own_openmp PRIVATE backlash_settings ${CMAKE_DL_LIBS})
target_compile_options(own_openmp PRIVATE -fno-sanitize=all)
target_link_options(own_openmp PRIVATE -fno-sanitize=all)
target_compile_definitions(cli_test PRIVATE OWN_OPENMP="$<TARGET_FILE:own_openmp>")
add_dependencies(cli_test own_openmp)

add_executable(small_job support/small_job.cpp)
target_link_libraries(small_job PRIVATE backlash_settings Threads::Threads)
target_compile_definitions(cli_test PRIVATE SMALL_JOB="$<TARGET_FILE:small_job>")
add_dependencies(cli_test small_job)

add_executable(shrinking_worker support/shrinking_worker.cpp)
target_link_libraries(shrinking_worker PRIVATE backlash_settings backlash::worker OpenMP::OpenMP_CXX)
target_compile_definitions(cli_test PRIVATE SHRINKING_WORKER="$<TARGET_FILE:shrinking_worker>")
add_dependencies(cli_test shrinking_worker)

add_executable(profiled_job support/profiled_job.cpp)
target_link_libraries(profiled_job PRIVATE backlash_settings OpenMP::OpenMP_CXX Threads::Threads)
target_compile_options(profiled_job PRIVATE -O2 -g2 -fomit-frame-pointer -fno-sanitize=all)
target_link_options(profiled_job PRIVATE -fno-sanitize=all)
add_executable(refusing support/refusing.cpp)
target_link_libraries(refusing PRIVATE backlash_settings)
target_compile_definitions(cli_test PRIVATE
    PROFILED_JOB="$<TARGET_FILE:profiled_job>" REFUSING="$<TARGET_FILE:refusing>")
add_dependencies(cli_test profiled_job refusing)

# The parsers' promises: on seeded damage here, and under libFuzzer with `./dev fuzz`.
add_library(backlash_fuzz STATIC fuzz/targets.cpp)
target_link_libraries(backlash_fuzz PUBLIC backlash_readers backlash_analyzers backlash_reports)
backlash_test(fuzz)
target_compile_definitions(fuzz_test PRIVATE FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds")
add_library(fuzzer_entry OBJECT fuzz/fuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC backlash_fuzz)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzzer_entry -fsanitize=fuzzer)
endif()

add_test(NAME pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pages/pages_test.py $<TARGET_FILE:backlash>)
set_tests_properties(pages PROPERTIES TIMEOUT 600)

# Real soaks judge real times, so only `ctest -C soak` sees them.
foreach(scenario clean leak fragmentation denormals affinity neighbour churn taskset busy)
    add_test(NAME soak.${scenario} CONFIGURATIONS soak
        COMMAND ${PROJECT_SOURCE_DIR}/benchmarks/soak_trust.sh ${scenario}=1)
    set_tests_properties(soak.${scenario} PROPERTIES
        LABELS soak RUN_SERIAL ON ENVIRONMENT BACKLASH=$<TARGET_FILE:backlash>)
endforeach()
