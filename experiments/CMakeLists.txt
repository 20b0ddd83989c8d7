backlash_library(experiments
    alternation.cpp checkup.cpp interruption.cpp investigation.cpp lab.cpp measurement.cpp onednn_worker.cpp
    process.cpp run.cpp time_left.cpp trial_runner.cpp worker.cpp)
target_link_libraries(backlash_experiments PUBLIC backlash_analyzers backlash_probes)

target_compile_definitions(backlash_experiments PRIVATE
    BACKLASH_ONEDNN_MAJOR=${onednn_MAJOR} BACKLASH_ONEDNN_MINOR=${onednn_MINOR}
    BACKLASH_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
