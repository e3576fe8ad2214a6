#include <set>

#include "tests/kernels/devices.hpp"
#include "tests/kernels/emulated_runtime.hpp"
#include "tests/support/catch.hpp"
#include "util/spelling.hpp"
#include "variants/table.hpp"

using namespace regress;
using namespace regress::measure;

TEST_CASE("each family has three or four short cases and distinct names") {
    for (const Family& family : families()) {
        CAPTURE(family.name);
        const auto short_cases = std::ranges::count_if(family.cases, &Case::is_short);
        CHECK((short_cases == 3 || short_cases == 4));
        for (const std::vector<std::string>& names : {names_of(family.cases), names_of(family.variants)})
            CHECK(std::set(names.begin(), names.end()).size() == names.size());
    }
}

TEST_CASE("every variant passes its own check before and after it runs", "[device]") {
    on_each_device(Weight::heavy, [](Context& context) {
        for (const Family& family : families()) {
            for (std::size_t index = 0; index < family.cases.size(); ++index) {
                const Case& each = family.cases[index];
                if (index > 0 && !each.has_background) continue;
                const Workloads workloads = family.prepare(index, context);
                for (std::size_t variant = 0; variant < family.variants.size(); ++variant) {
                    CAPTURE(family.full_name({variant}), each.name);
                    const auto workload = workloads({variant});
                    CHECK_NOTHROW(workload->check());
                    workload->set_background(true);
                    workload->run(2);
                    CHECK_NOTHROW(workload->check());
                    workload->set_background(false);
                }
            }
        }
    });
}

TEST_CASE("the step is right with every switch in both layouts", "[device]") {
    const Family& step = *std::ranges::find(families(), "step", &Family::name);
    on_each_device(Weight::heavy, [&](Context& context) {
        for (const std::size_t index : {0, 1}) {
            const Workloads workloads = step.prepare(index, context);
            // Five rounds reach every value of every switch.
            for (std::size_t round = 0; round < 5; ++round) {
                Choice choice;
                for (const Switch& each : step.switches)
                    choice.switches[each.name] = each.values[round % each.values.size()];
                CAPTURE(index, step.full_name(choice));
                CHECK_NOTHROW(workloads(choice)->check());
            }
        }
    });
}

TEST_CASE("a switch changes what the step does") {
    Context context(emulation::back_end().open(0));
    const Workloads workloads = std::ranges::find(families(), "step", &Family::name)->prepare(0, context);
    const auto work_of = [&](const std::string& name) {
        const auto workload = workloads(
            measure::Catalog{{families().begin(), families().end()}}.select(name, "test").choices.front());
        const emulation::Totals before = emulation::totals();
        workload->run(1);
        return emulation::totals().launches - before.launches + emulation::totals().copies - before.copies;
    };
    CHECK(work_of("step+cat=pinned") == work_of("step/best") + 1);
    CHECK(work_of("step+dispatch=subclass") == work_of("step/best") + 18);
    CHECK(work_of("step/references") > work_of("step+cat=pinned"));
    CHECK(work_of("step/references+tile=gather+cat=tuned") == work_of("step/best"));
}
