backlash_library(analyzers
    analysis.cpp blame.cpp case_report.cpp checkup_analysis.cpp dispatch.cpp environment.cpp gap_finding.cpp gaps.cpp
    impl_class.cpp remedies.cpp roofline.cpp run_analysis.cpp sharding.cpp sides.cpp statistics.cpp trials.cpp warmup.cpp
    bisect/bisect_analysis.cpp bisect/commit_graph.cpp bisect/search.cpp
    history/commit_line.cpp history/course.cpp history/history_analysis.cpp history/paired_moves.cpp history/result.cpp
    history/segments.cpp history/standings.cpp history/unpaired_moves.cpp
    compare/changes.cpp compare/compare_analysis.cpp compare/confidence_sequence.cpp compare/differences.cpp
    causes/causes.cpp causes/debug_build.cpp causes/implementation.cpp causes/layout.cpp causes/reorders.cpp
    causes/threading.cpp
    logs/explain_analysis.cpp logs/logged_gaps.cpp logs/logged_series.cpp logs/replay.cpp logs/trace.cpp
    watch/glances.cpp watch/standing_findings.cpp watch/watch_analysis.cpp watch/watched_drift.cpp
    series/growth.cpp series/level_change.cpp series/period.cpp series/trend.cpp
    soak/job_suspects.cpp soak/machine_suspects.cpp soak/memory_finding.cpp soak/notes.cpp
    soak/outcomes.cpp soak/slowdown.cpp soak/soak_analysis.cpp soak/symptoms.cpp soak/timeline.cpp
    soak/training_report.cpp)
target_link_libraries(backlash_analyzers PUBLIC backlash_records PRIVATE Boost::headers)
