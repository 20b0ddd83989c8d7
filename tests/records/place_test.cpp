#include "records/results/place.hpp"

#include <gtest/gtest.h>

namespace backlash::inline records {
namespace {

TEST(BriefName, DropsArgumentsAndNamesALambdaAfterItsFunction) {
    const std::vector<std::pair<const char*, const char*>> names{
        {"main", "main"},
        {"Model.step.<locals>.<genexpr>", "Model.step.<locals>.<genexpr>"},
        {"std::vector<int, std::allocator<int> >::push_back", "std::vector::push_back"},
        {"at::Tensor at::(anonymous namespace)::sum<float, 2>", "at::sum"},
        {"std::basic_ostream<char>::operator<<", "std::basic_ostream::operator<<"},
        {"std::operator==<char, std::char_traits<char> >", "std::operator=="},
        {"cut::short<a::b<c, d...", "cut::short"},
        {"c10::ref<void (char**, long const*)>::call<at::Loop<at::add(at::Iterator&) const::{lambda()#1}> >",
         "at::add::{lambda}"}};
    for (const auto& [whole, brief] : names) EXPECT_EQ(brief_name(whole), brief);
}

}  // namespace

}  // namespace backlash::inline records
