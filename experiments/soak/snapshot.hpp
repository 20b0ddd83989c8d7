#pragma once

#include "base/files.hpp"
#include "experiments/sides/worker.hpp"

namespace backlash::experiments {

/// A worker's training state, in a file in the launcher's memory.
class Snapshot {
public:
    explicit Snapshot(Worker& worker) : file_(memory_file("backlash-snapshot")) {
        worker.ask(request::Save{path()});
    }

    std::string path() const { return path_of(file_); }

private:
    FileHandle file_;
};

}  // namespace backlash::experiments
