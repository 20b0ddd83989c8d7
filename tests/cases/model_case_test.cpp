#include "cases/training/model_case.hpp"

#include "base/errors.hpp"
#include "cases/training/dataset.hpp"
#include "tests/support/scratch.hpp"

namespace backlash {
namespace {

TEST(ModelCase, HasItsOwnSettingsUnlessTheIdNamesOthers) {
    EXPECT_EQ(job_of_model("lenet").batch, 64);
    const Job job = job_of_model("mlp,shapes=varied,batch=8,optimizer=sgd");
    EXPECT_EQ(job.rate, 0.05);
    EXPECT_EQ(id_of_model(job), "mlp,optimizer=sgd,batch=8,shapes=varied");
    EXPECT_EQ(id_of_model(job_of_model("lenet,optimizer=momentum,batch=64")), "lenet");
}

TEST(ModelCase, IsToldFromAWorkersOwnCaseAndRefusesWhatItLacks) {
    EXPECT_TRUE(is_model("lstm,rate=1e-4"));
    for (const char* id : {"lstm,hidden=128", "lstm2", "mlp,batch=0", "mlp,rate=nan", "mlp,", ""}) {
        EXPECT_FALSE(is_model(id)) << id;
    }
    EXPECT_THAT(message_of<InputError>([] { job_of_model("mlp,batch=x"); }),
                HasSubstr("cannot have 'batch=x'"));
    EXPECT_THAT(message_of<InputError>([] { job_of_model("gpt"); }), HasSubstr("mobilenet or transformer"));
}

TEST(ModelCase, CanStartWithTheFirstExamplesAlone) {
    const Dataset few = load_dataset(synthetic_data, 10);
    const Dataset all = load_dataset(synthetic_data);
    EXPECT_EQ(few.train.labels, std::vector(all.train.labels.begin(), all.train.labels.begin() + 10));
    EXPECT_EQ(few.train.pixels.size(), 10 * 28 * 28);
}

}  // namespace
}  // namespace backlash
