#pragma once

// Variants of your own, for regress to compare. It needs C++17 and Linux, and nothing else.
//
//     int main(int argc, char** argv) {
//         regress::Suite suite;
//         suite.family("sum").variant("loop", sum_loop).variant("unrolled", sum_unrolled);
//         return suite.main(argc, argv);
//     }
//
// Then: regress compare --program ./bench. variants/family_builder.hpp has all that a family can be told.

#include <deque>
#include <iostream>

#include "variants/family_builder.hpp"
#include "variants/worker.hpp"

namespace regress {

class Suite {
public:
    FamilyBuilder<> family(std::string name, std::string summary = "") {
        variants::Functions& added = functions_.emplace_back();
        added.info = {std::move(name), std::move(summary), variants::Reach::host};
        return FamilyBuilder<>(added);
    }

    // For a family that brings its own devices and workloads, with the back ends that it knows.
    void add(variants::Definition family) { definitions_.push_back(std::move(family)); }
    void set_back_ends(std::function<std::vector<variants::BackEndInfo>()> find) {
        back_ends_ = std::move(find);
    }

    // Does what regress asks in the words after "worker". Throws at the first failure.
    void serve(const std::vector<std::string>& words) const {
        variants::serve(words, all_families(), back_ends_);
    }

    // Serves regress, or if started by hand, lists what the suite holds. Gives the exit code.
    [[nodiscard]] int main(int argc, char** argv) const {
        const std::vector<std::string> words(argv, argv + argc);
        try {
            if (words.size() > 1 && words[1] == variants::worker_word) {
                serve({words.begin() + 2, words.end()});
            } else {
                std::cout << listing(words.empty() ? "PROGRAM" : words.front());
            }
            return EXIT_SUCCESS;
        } catch (const std::exception& error) {
            std::cerr << error.what() << '\n';
            return EXIT_FAILURE;
        }
    }

private:
    static std::vector<variants::BackEndInfo> usual_back_ends() {
        std::vector<variants::BackEndInfo> found{{"cpu"}};
        if (const auto& gpu = variants::gpu_runtime()) found.push_back(gpu->find());
        return found;
    }

    [[nodiscard]] std::deque<variants::Definition> all_families() const {
        std::deque<variants::Definition> all = definitions_;
        for (const variants::Functions& each : functions_) all.push_back(variants::definition_of(each));
        return all;
    }

    [[nodiscard]] std::string listing(const std::string& program) const {
        std::string text;
        const auto add_names = [&](const char* heading, const auto& things) {
            if (things.empty()) return;
            text += heading;
            for (const auto& thing : things) text += " " + thing.name;
            text += "\n";
        };
        for (const variants::Definition& family : all_families()) {
            text += family.info.name + (family.info.summary.empty() ? "" : ": " + family.info.summary) + "\n";
            add_names("  variants:", family.info.variants);
            add_names("  cases:   ", family.info.cases);
            add_names("  switches:", family.info.switches);
        }
        return text + "\nTo set each variant against its family's first:\n  regress compare --program " +
               program + "\n";
    }

    std::deque<variants::Functions> functions_;
    std::deque<variants::Definition> definitions_;
    std::function<std::vector<variants::BackEndInfo>()> back_ends_ = usual_back_ends;
};

}  // namespace regress
