backlash_library(records)
# Reading and writing JSON is template code that takes long to optimise and gains little from it.
set_source_files_properties(samples/protocol.cpp samples/record_format.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_link_libraries(backlash_records PUBLIC backlash_cases PRIVATE ZLIB::ZLIB)
