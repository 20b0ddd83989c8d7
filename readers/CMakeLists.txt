backlash_library(readers)
# Reading JSON is template code that takes long to optimise and gains little from it.
set_source_files_properties(benchmarks/gbench.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_link_libraries(backlash_readers PUBLIC backlash_records PRIVATE backlash_stats PkgConfig::icu PkgConfig::pcre2 ZLIB::ZLIB
    Boost::headers ${csv_library})
target_include_directories(backlash_readers SYSTEM PRIVATE ${protozero_headers})
