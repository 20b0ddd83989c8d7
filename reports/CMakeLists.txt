backlash_library(reports
    bisect_section.cpp history_csv.cpp history_section.cpp junit.cpp markup.cpp
    cases_section.cpp changes_section.cpp document.cpp grid.cpp findings_section.cpp formats.cpp job_section.cpp json.cpp log_section.cpp series_section.cpp markdown.cpp setting_section.cpp
    text.cpp
    training_section.cpp)
target_link_libraries(backlash_reports PUBLIC backlash_records)
