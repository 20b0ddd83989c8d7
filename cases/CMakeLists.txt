backlash_library(cases)
target_link_libraries(backlash_cases PUBLIC backlash_base PRIVATE ZLIB::ZLIB)
