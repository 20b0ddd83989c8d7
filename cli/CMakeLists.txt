backlash_library(cli
    arguments.cpp bisect_command.cpp history_add_command.cpp history_commands.cpp history_place.cpp project.cpp
    compare_command.cpp doctor_command.cpp explain_command.cpp help.cpp measuring.cpp output.cpp report_command.cpp run_command.cpp
    soak_command.cpp terminal.cpp
    reading_options.cpp watch_command.cpp)
target_link_libraries(backlash_cli PUBLIC backlash_experiments backlash_reports PRIVATE Boost::program_options PkgConfig::toml)

add_executable(backlash main.cpp)
target_link_libraries(backlash PRIVATE backlash_cli)
add_dependencies(backlash backlash-worker backlash-probe)
