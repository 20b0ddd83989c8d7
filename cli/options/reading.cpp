#include "cli/options/reading.hpp"

#include <unistd.h>

#include "base/errors.hpp"
#include "cli/measuring.hpp"

namespace backlash::cli {

std::vector<Option> with_layout_options(std::vector<Option> own) {
    own.insert(
        own.end(),
        {{"pattern", "REGEX",
          "for a log of another layout: its last group is the timing,\nand the one before it the step"},
         {"column", "NAME|N",
          "the column of a table to judge (default: every timing);\ncan be given several times", true},
         {"as", "duration|rate|clock", "what the timing is, where it was read wrongly"},
         {"decimal", "point|comma", "the decimal mark, where the numbers leave it open"}});
    return own;
}

std::vector<Option> with_reading_options(std::vector<Option> own) {
    own = with_layout_options(std::move(own));
    own.insert(own.end(),
               {{"threshold", "PERCENT", "the least slowdown that matters (default: 5%)"}, record_option()});
    for (const Option& option : output_options()) own.push_back(option);
    return own;
}

readers::ReadOptions read_reading_options(const Arguments& arguments) {
    if (arguments.has("pattern") && arguments.has("column")) {
        throw InputError("--pattern is for a log and --column for a table; keep one");
    }
    return {arguments.text("pattern"), arguments.all("column"),
            from_name<Quantity>(arguments.choice("as", {"duration", "rate", "clock"}).value_or("")),
            arguments.choice<readers::DecimalMark>("decimal")};
}

Arguments for_looking(Arguments arguments) {
    if (access(std::filesystem::exists(own_folder) ? own_folder : ".", W_OK) != 0) {
        arguments.fall_back_on("record", no_record);
    }
    return arguments;
}

}  // namespace backlash::cli
