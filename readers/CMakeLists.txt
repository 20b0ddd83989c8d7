backlash_library(readers
    input.cpp lines.cpp log_reader.cpp logged_suite.cpp numbers.cpp pattern.cpp vocabulary.cpp
    saved/benchdnn_output.cpp saved/gbench.cpp saved/saved_results.cpp
    series/clocks.cpp series/draft.cpp series/groups.cpp series/value_column.cpp
    tables/cells.cpp tables/row_labels.cpp tables/shape_names.cpp tables/table_reader.cpp
    training/fixed_layouts.cpp training/home_made.cpp training/keras.cpp training/tqdm.cpp
    verbose/logged_cases.cpp verbose/verbose_line.cpp verbose/verbose_reader.cpp)
# Reading JSON is template code that takes long to optimise and gains little from it.
set_source_files_properties(saved/gbench.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_link_libraries(backlash_readers PUBLIC backlash_records PRIVATE PkgConfig::pcre2)
