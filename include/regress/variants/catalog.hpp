#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

// What a program can time. regress knows its variants only from this.
namespace regress::variants {

struct CaseInfo {
    std::string name;
    bool is_short = false;
    std::size_t images = 0;       // in a call; with any, results are images a second
    bool has_background = false;  // which needs a core of its own
    bool uses_device = true;      // false where a call gives the device nothing to do
    std::string item_unit = {};   // what its throughput counts, if not calls or images
};

struct VariantInfo {
    std::string name;
    std::string summary;
};

struct CounterInfo {
    std::string name;
    std::string unit = {};
    bool is_higher_better = false;
};

// What --set may choose. The first value holds otherwise.
struct SwitchInfo {
    std::string name;
    std::vector<std::string> values;
};

// One of a family's variants, with the switches that are set.
struct Choice {
    std::size_t variant = 0;  // its place in the family
    std::map<std::string, std::string> switches = {};

    friend bool operator==(const Choice& a, const Choice& b) {
        return a.variant == b.variant && a.switches == b.switches;
    }
};

// Where a family can run. The protocol carries these as numbers.
enum class Reach : std::uint8_t { host, one_device, many_devices, one_gpu };

struct FamilyInfo {
    std::string name;
    std::string summary = {};
    Reach reach = Reach::one_device;
    std::vector<VariantInfo> variants = {};  // the reference first
    std::vector<CaseInfo> cases = {};
    std::vector<CounterInfo> counters = {};
    std::vector<SwitchInfo> switches = {};

    // "family/variant", then "+switch=value" for each switch that is set.
    [[nodiscard]] std::string full_name(const Choice& choice) const {
        std::string text = name + "/" + variants.at(choice.variant).name;
        for (const auto& [key, value] : choice.switches)
            text.append("+").append(key).append("=").append(value);
        return text;
    }
};

// A kind of device, such as "cuda".
struct BackEndInfo {
    std::string name;
    std::vector<std::string> models = {};  // one for each device, where the program has looked for them
    std::string reason = {};               // why it found none
    std::string module = {};               // the file that the program loads for it, if any
    bool has_unfit_driver = false;         // so there may well be a device, which the program cannot use
};

}  // namespace regress::variants
