backlash_library(experiments)
target_link_libraries(backlash_experiments PUBLIC backlash_analyzers backlash_profiler backlash_readers backlash_store)

target_compile_definitions(backlash_experiments PRIVATE
    BACKLASH_ONEDNN_MAJOR=${onednn_MAJOR} BACKLASH_ONEDNN_MINOR=${onednn_MINOR}
    BACKLASH_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
