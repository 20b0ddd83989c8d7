backlash_library(stats)
target_link_libraries(backlash_stats PUBLIC backlash_records PRIVATE Boost::headers)
