#pragma once

#include "base/segment.hpp"
#include "experiments/sides/worker.hpp"

namespace backlash::experiments {

/// A worker's training state, in the launcher's memory.
class Snapshot {
public:
    explicit Snapshot(Worker& worker) : memory_(Segment::of_size(worker.ask(request::StateSize{}))) {
        worker.ask(request::Save{id()});
    }

    int id() const { return memory_.id(); }

private:
    Segment memory_;
};

}  // namespace backlash::experiments
