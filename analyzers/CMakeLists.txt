backlash_library(analyzers)
target_link_libraries(backlash_analyzers PUBLIC backlash_stats)
# In parts, so that an edit to one analyzer rebuilds quickly.
set_target_properties(backlash_analyzers PROPERTIES UNITY_BUILD_BATCH_SIZE 22)
