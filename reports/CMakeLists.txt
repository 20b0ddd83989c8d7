set(assets "#include \"reports/assets.hpp\"\n")
foreach(file chart.css page.css tables.js charts.js)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS assets/${file})
    file(READ assets/${file} text)
    string(REPLACE . _ name ${file})
    string(APPEND assets "const std::string_view backlash::assets::${name} = R\"asset(${text})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT assets.cpp CONTENT "@assets@" @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

backlash_library(reports
    abridgement.cpp chart.cpp document.cpp formats.cpp grid.cpp markup.cpp text_layout.cpp
    history_csv.cpp html.cpp json.cpp junit.cpp markdown.cpp text.cpp
    bisect_section.cpp cases_section.cpp changes_section.cpp findings_section.cpp history_section.cpp job_section.cpp
    log_section.cpp series_section.cpp setting_section.cpp training_section.cpp
    charts/case_charts.cpp charts/change_charts.cpp charts/time_charts.cpp
    svg/bars.cpp svg/drawing.cpp svg/plots.cpp svg/ruler.cpp ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_link_libraries(backlash_reports PUBLIC backlash_records)
