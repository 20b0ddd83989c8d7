backlash_library(records
    history/joined_series.cpp training/dataset.cpp training/models.cpp
    benchdnn_batch.cpp case.cpp figures.cpp files.cpp line_channel.cpp machine.cpp protocol.cpp
    record_format.cpp recorder.cpp report.cpp shapes.cpp shards.cpp
    sketch.cpp suite.cpp text.cpp text_stream.cpp
    layers/binary.cpp layers/case_reader.cpp layers/layouts.cpp layers/matmul.cpp layers/pool.cpp layers/rnn.cpp
    layers/tensor.cpp layers/weighted.cpp layers/window.cpp)
# Reading and writing JSON is template code that takes long to optimise and gains little from it.
set_source_files_properties(protocol.cpp record_format.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_link_libraries(backlash_records PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE ZLIB::ZLIB)
