backlash_library(base)
target_link_libraries(backlash_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE PkgConfig::utf8proc)
