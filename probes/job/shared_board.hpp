#pragma once

#include "probes/job/board.hpp"
#include "records/files.hpp"

namespace backlash {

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

}  // namespace backlash
