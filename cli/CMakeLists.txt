backlash_library(cli main.cpp)
target_link_libraries(backlash_cli PUBLIC backlash_experiments backlash_reports PRIVATE Boost::program_options PkgConfig::toml)

add_executable(backlash main.cpp)
target_link_libraries(backlash PRIVATE backlash_cli)
add_dependencies(backlash backlash-worker backlash-probe)
