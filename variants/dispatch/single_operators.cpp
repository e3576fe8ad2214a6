#include "util/errors.hpp"
#include "variants/dispatch/dispatcher.hpp"
#include "variants/dispatch/workloads.hpp"
#include "variants/tensor/host.hpp"

namespace regress::dispatch {
namespace {

class Splitting : public Workload {
public:
    Splitting(Method method, const Tensor& input, std::shared_ptr<const Array> values, std::int64_t parts)
        : dispatcher_(dispatcher_for(method)),
          input_(dispatcher_.wrap(input)),
          values_(std::move(values)),
          parts_(parts) {}

    void check() override {
        const Variables views = dispatcher_.split(input_, parts_);
        if (std::ssize(views) != parts_) throw Failure("the number of parts is wrong");
        const std::int64_t count = std::ssize(values_->values) / parts_;
        auto start = values_->values.begin();
        for (const Variable& view : views) {
            dispatcher_.expect_class_of(view);
            expect_equal(view->tensor,
                         {{values_->sizes[0] / parts_, values_->sizes[1]}, {start, start + count}}, "a part");
            start += count;
        }
    }

    void run(std::size_t calls) override {
        for (std::size_t i = 0; i < calls; ++i) keep(dispatcher_.split(input_, parts_));
    }

private:
    Dispatcher dispatcher_;
    Variable input_;
    std::shared_ptr<const Array> values_;
    std::int64_t parts_;
};

struct Calculation {
    Arithmetic arithmetic;
    Tensor a;
    Tensor b;
    Array expected;
};

class Calculating : public Workload {
public:
    Calculating(Method method, std::shared_ptr<const Calculation> calculation)
        : calculation_(std::move(calculation)),
          dispatcher_(dispatcher_for(method)),
          function_(calculation_->arithmetic == Arithmetic::add ? dispatcher_.add : dispatcher_.multiply),
          a_(dispatcher_.wrap(calculation_->a)),
          b_(dispatcher_.wrap(calculation_->b)) {}

    void check() override {
        const Variable result = function_(a_, b_);
        dispatcher_.expect_class_of(result);
        expect_equal(result->tensor, calculation_->expected, "the result");
    }

    void run(std::size_t calls) override {
        for (std::size_t i = 0; i < calls; ++i) keep(function_(a_, b_));
    }

private:
    std::shared_ptr<const Calculation> calculation_;
    Dispatcher dispatcher_;
    decltype(Dispatcher::add) function_;
    Variable a_;
    Variable b_;
};

}  // namespace

Workloads splitting(Context& context, std::int64_t rows, std::int64_t columns, std::int64_t parts) {
    stats::Random random(30831);
    const auto values = std::make_shared<const Array>(random_array({rows, columns}, 1 << 23, random));
    return [input = upload(context, *values), values, parts](const measure::Choice& choice) {
        return std::make_unique<Splitting>(static_cast<Method>(choice.variant), input, values, parts);
    };
}

Workloads calculating(Context& context, std::int64_t rows, std::int64_t columns, Arithmetic arithmetic) {
    stats::Random random(30831);
    const Array a = random_array({rows, columns}, 1 << 11, random);
    const Array b = random_array({rows, columns}, 1 << 11, random);
    Array expected = a;
    for (std::size_t i = 0; i < a.values.size(); ++i)
        expected.values[i] =
            arithmetic == Arithmetic::add ? a.values[i] + b.values[i] : a.values[i] * b.values[i];
    const auto calculation = std::make_shared<const Calculation>(
        Calculation{arithmetic, upload(context, a), upload(context, b), expected});
    return [calculation](const measure::Choice& choice) {
        return std::make_unique<Calculating>(static_cast<Method>(choice.variant), calculation);
    };
}

}  // namespace regress::dispatch
