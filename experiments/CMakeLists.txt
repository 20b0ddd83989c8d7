backlash_library(experiments
    compare/comparison.cpp compare/gbench_arena.cpp  compare/saved_comparison.cpp
    compare/side_resolution.cpp compare/worker_arena.cpp
    git/build_copy.cpp git/builds.cpp git/onednn_recipe.cpp git/repository.cpp backfill.cpp bisection.cpp
    slurm/campaign.cpp slurm/scheduler.cpp
    soak/interventions.cpp soak/schedule.cpp soak/soak.cpp
    watch/relay.cpp watch/subject.cpp watch/verbose_filter.cpp watch/watch.cpp
    alternation.cpp case_walk.cpp checkup.cpp folder_lock.cpp interruption.cpp investigation.cpp lab.cpp measurement.cpp onednn_worker.cpp
    process.cpp run.cpp time_left.cpp trial_runner.cpp worker.cpp)
target_link_libraries(backlash_experiments PUBLIC backlash_analyzers backlash_probes backlash_readers backlash_store)

target_compile_definitions(backlash_experiments PRIVATE
    BACKLASH_ONEDNN_MAJOR=${onednn_MAJOR} BACKLASH_ONEDNN_MINOR=${onednn_MINOR}
    BACKLASH_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
