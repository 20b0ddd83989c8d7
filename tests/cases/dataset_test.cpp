#include "cases/training/dataset.hpp"

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cases/shapes.hpp"
#include "cases/training/models.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::inline cases {
namespace {

std::string idx_file(const Dims& dims, const std::string& values) {
    std::string bytes{0, 0, 8, static_cast<char>(dims.size())};
    for (const std::int64_t size : dims) {
        for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(size >> shift);
    }
    return bytes + values;
}

class DataFolder : public testing::Test {
protected:
    DataFolder() {
        folder.write(images, idx_file({2, 1, 3}, "abcdef"));
        folder.write(labels, idx_file({2}, "\1\4"));
    }

    void compress(const std::string& name) const {
        ASSERT_EQ(std::system(("gzip " + shell_word((folder.path() / name).string())).c_str()), 0);
    }

    std::string refusal() const {
        return message_of<InputError>([&] { load_dataset(folder.path()); });
    }

    const std::string images = "train-images-idx3-ubyte";
    const std::string labels = "train-labels.idx1-ubyte";
    ScratchFolder folder;
};

TEST_F(DataFolder, IsReadGzippedOrNotAndNeedsNoTestSet) {
    compress(images);
    const Dataset data = load_dataset(folder.path());
    EXPECT_EQ(Dims({data.rows, data.columns, data.classes}), Dims({1, 3, 5}));
    EXPECT_THAT(data.train.pixels, ElementsAre('a', 'b', 'c', 'd', 'e', 'f'));
    EXPECT_THAT(data.train.labels, ElementsAre(1, 4));
    EXPECT_THAT(data.test.labels, IsEmpty());
}

TEST_F(DataFolder, AFileCutAtAnyByteIsRefusedByName) {
    compress(images);
    for (const std::string& name : {labels, images + ".gz"}) {
        const std::filesystem::path file = folder.path() / name;
        const std::string whole = try_read(file).value();
        for (std::size_t size = 0; size < whole.size(); ++size) {
            folder.write(name, whole.substr(0, size));
            EXPECT_THAT(refusal(), HasSubstr(name + " is")) << size << " bytes";
        }
        folder.write(name, whole);
    }
}

TEST_F(DataFolder, FilesThatDoNotBelongTogetherAreRefusedByName) {
    folder.write("t10k-images-idx3-ubyte", idx_file({1, 2, 2}, "abcd"));
    EXPECT_THAT(refusal(), HasSubstr("has no t10k-labels-idx1-ubyte"));
    folder.write("t10k-labels-idx1-ubyte", idx_file({1}, "\1"));
    EXPECT_THAT(refusal(), HasSubstr("t10k-images-idx3-ubyte has images of 2x2"));
    folder.write(labels, idx_file({3}, "\1\1\1"));
    EXPECT_THAT(refusal(), HasSubstr(labels + " has 3 labels"));
    folder.write(labels, idx_file({2}, "\1\1\1"));
    EXPECT_THAT(refusal(), HasSubstr(labels + " is longer"));
    folder.write(images, idx_file({2, 1 << 30, 1 << 30}, "abc"));
    EXPECT_THAT(refusal(), HasSubstr(images + " is truncated"));
    folder.write(images, "<html>404</html>");
    EXPECT_THAT(refusal(), HasSubstr(images + " is not an MNIST-format file of images"));
}

TEST(Models, LeNetHasItsLayersAndRefusesTinyImages) {
    std::vector<std::string> descriptors;
    for (const ModelLayer& layer : models().at("lenet").layers({64, 28, 28, 10})) {
        descriptors.push_back(split(layer.case_.id, ',').front());
    }
    EXPECT_THAT(descriptors, ElementsAre(HasSubstr("ic1ih28iw28oc20kh5"), HasSubstr("pool"),
                                         HasSubstr("ic20ih12iw12oc50kh5"), HasSubstr("pool"),
                                         "ip:mb64ic800oc500", "eltwise:64x500", "ip:mb64ic500oc10"));
    EXPECT_THAT(message_of<InputError>([] {
                    models().at("lenet").layers({64, 12, 12, 10});
                }),
                HasSubstr("conv2"));
}

}  // namespace
}  // namespace backlash::inline cases
