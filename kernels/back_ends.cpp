#include "kernels/back_ends.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "kernels/cpu/device.hpp"
#include "kernels/module.hpp"
#include "process/command.hpp"
#include "process/cpus.hpp"
#include "util/errors.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view module_prefix = "regress-";

fs::path extra_modules() {
    return own_variable("REGRESS_MODULES");
}

// A module stays loaded: GPU runtimes do not survive being unloaded.
BackEnd& load_back_end(const std::string& name) {
    const std::optional<fs::path> found = find_module(name);
    if (!found)
        throw Failure(fmt::format("there is no {}{}.so, which is built where CMake finds its compiler",
                                  module_prefix, name));
    const fs::path& file = *found;
    void* const module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const entry = module != nullptr ? dlsym(module, "regress_back_end") : nullptr;
    if (entry == nullptr) throw Failure(dlerror());
    BackEnd* const back_end = reinterpret_cast<decltype(&regress_back_end)>(entry)(module_signature());
    if (back_end == nullptr)
        throw Failure(fmt::format("{} belongs to another build of regress", file.string()));
    return *back_end;
}

}  // namespace

std::vector<std::string> back_end_names() {
    std::vector<std::string> names{std::string(host_device), "cuda", "hip"};
    std::set<std::string> others;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(extra_modules(), ignored)) {
        const fs::path& file = entry.path();
        const std::string stem = file.stem();
        if (file.extension() == ".so" && stem.starts_with(module_prefix))
            others.insert(stem.substr(module_prefix.size()));
    }
    for (const std::string& name : others) {
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
}

std::optional<fs::path> find_module(const std::string& name) {
    const std::string file = fmt::format("{}{}.so", module_prefix, name);
    const fs::path beside = fs::read_symlink(process::own_program).parent_path();
    for (const fs::path& folder : {extra_modules(), beside, process::own_libraries()}) {
        std::error_code ignored;
        if (!folder.empty() && fs::exists(folder / file, ignored)) return fs::absolute(folder / file);
    }
    return std::nullopt;
}

std::string versions_of(const std::string& back_end) {
    return load_back_end(back_end).versions();
}

std::vector<std::string> models_of(const std::string& back_end) {
    BackEnd& loaded = load_back_end(back_end);
    std::vector<std::string> models(loaded.count_devices());
    for (std::size_t index = 0; index < models.size(); ++index)
        models[index] = loaded.model(static_cast<int>(index));
    return models;
}

std::vector<std::unique_ptr<Device>> open_devices(const DeviceName& first, std::size_t count) {
    std::vector<std::unique_ptr<Device>> devices(count);
    int index = first.index;
    for (std::unique_ptr<Device>& device : devices) {
        device = first.back_end == host_device
                     ? cpu::make_device(std::max<std::size_t>(process::allowed_cpus().size() / count, 1))
                     : load_back_end(first.back_end).open(index++);
    }
    return devices;
}

}  // namespace regress
