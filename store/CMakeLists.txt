backlash_library(store connection.cpp history_store.cpp)
target_link_libraries(backlash_store PUBLIC backlash_records PRIVATE SQLiteCpp)
