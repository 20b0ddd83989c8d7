#pragma once

#include "base/files.hpp"
#include "probes/preload/board.hpp"

namespace backlash::probes {

/// The side of the board that `watch` holds. Throws MeasurementError if it cannot be made.
class SharedBoard {
public:
    SharedBoard();
    SharedBoard(const SharedBoard&) = delete;
    SharedBoard& operator=(const SharedBoard&) = delete;
    ~SharedBoard();

    std::string path() const { return path_of(file_); }
    Board& board() const { return *board_; }

private:
    FileHandle file_;
    Board* board_ = nullptr;
};

}  // namespace backlash::probes
