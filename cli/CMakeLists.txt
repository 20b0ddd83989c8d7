backlash_library(cli
    arguments.cpp help.cpp history_place.cpp manual.cpp measuring.cpp measuring_options.cpp output.cpp project.cpp
    reading_options.cpp sharding.cpp terminal.cpp
    bisect_command.cpp compare_command.cpp doctor_command.cpp explain_command.cpp history_add_command.cpp
    history_backfill_command.cpp history_commands.cpp report_command.cpp run_command.cpp soak_command.cpp
    watch_command.cpp)
target_link_libraries(backlash_cli PUBLIC backlash_experiments backlash_reports PRIVATE Boost::program_options PkgConfig::toml)

add_executable(backlash main.cpp)
target_link_libraries(backlash PRIVATE backlash_cli)
add_dependencies(backlash backlash-worker backlash-probe)
